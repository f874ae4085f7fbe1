//! What the doc comments of `Geometry` promise, checked on everything that the tests build.

use std::collections::HashSet;

use drypoint_cache::{Cluster, FaceId, Geometry, HalfEdge, Lines};
use glam::Vec3;

pub fn triangle(geometry: &Geometry, face: usize) -> [Vec3; 3] {
    geometry.faces[face]
        .corners
        .map(|corner| geometry.vertices[corner as usize].position)
}

pub fn face_normal(geometry: &Geometry, face: usize) -> Vec3 {
    let [a, b, c] = triangle(geometry, face);
    (b - a).cross(c - a).normalize()
}

/// Equal for the vertices that a crease has split.
fn place(geometry: &Geometry, vertex: u32) -> [u32; 3] {
    bytemuck::cast(geometry.vertices[vertex as usize].position)
}

fn ends(geometry: &Geometry, half: HalfEdge) -> [u32; 2] {
    let corners = geometry.faces[half.face().index()].corners;
    [corners[half.edge()], corners[(half.edge() + 1) % 3]]
}

pub fn check(geometry: &Geometry) {
    check_vertices(geometry);
    check_twins(geometry);
    check_clusters(geometry);
    check_lines(&geometry.lines);
    for pair in geometry
        .lines
        .points
        .windows(2)
        .filter(|pair| pair[0].edge != HalfEdge::NONE)
    {
        let [a, b] =
            ends(geometry, pair[0].edge).map(|vertex| geometry.vertices[vertex as usize].position);
        let segment = [pair[0].position, pair[1].position];
        assert!(
            segment == [a, b] || segment == [b, a],
            "a line is off its edge"
        );
    }
}

fn check_vertices(geometry: &Geometry) {
    let (mut fresh, mut stored) = (0, HashSet::new());
    for (index, face) in geometry.faces.iter().enumerate() {
        for corner in face.corners {
            assert!(corner <= fresh, "vertices are numbered by first use");
            fresh = fresh.max(corner + 1);
        }
        let mut welded = face.corners.map(|corner| place(geometry, corner));
        welded.sort_unstable();
        assert!(stored.insert(welded), "a face is stored twice");
        assert!(face_normal(geometry, index).is_finite());
    }
    assert_eq!(fresh as usize, geometry.vertices.len());
    for vertex in geometry.vertices.iter() {
        assert!(vertex.position.abs().max_element() <= 0.5);
    }
}

fn check_twins(geometry: &Geometry) {
    let is_sharp = |half: HalfEdge| geometry.faces[half.face().index()].is_sharp(half.edge());
    for (&twin, half) in geometry
        .twins
        .as_flattened()
        .iter()
        .zip((0..).map(HalfEdge))
    {
        if twin == HalfEdge::NONE {
            assert!(is_sharp(half));
            continue;
        }
        assert_eq!(geometry.twins[twin.face().index()][twin.edge()], half);
        assert_eq!(is_sharp(half), is_sharp(twin));
        let ([a, b], [c, d]) = (ends(geometry, half), ends(geometry, twin));
        let weld = |vertex| place(geometry, vertex);
        assert_eq!(
            [a, b].map(weld),
            [d, c].map(weld),
            "twins run opposite ways"
        );
        if !is_sharp(half) {
            assert_eq!([a, b], [d, c], "vertices are split only along creases");
            let [this, other] =
                [half, twin].map(|half| geometry.faces[half.face().index()].is_faceted());
            assert_eq!(this, other, "a patch is faceted as a whole");
        }
    }
}

fn check_clusters(geometry: &Geometry) {
    let mut next = 0;
    for cluster in geometry.clusters.iter() {
        assert_eq!(cluster.first_face, next);
        assert!((1..=Cluster::MOST_FACES as u32).contains(&cluster.face_count));
        next += cluster.face_count;
        let in_cone = |normal: Vec3| {
            cluster.cos_spread == -1.0 || normal.dot(cluster.axis) >= cluster.cos_spread
        };
        for index in (cluster.first_face..next).map(FaceId).map(FaceId::index) {
            let face = geometry.faces[index];
            assert!(in_cone(face_normal(geometry, index)));
            assert_ne!(
                cluster.flags
                    & if face.is_faceted() {
                        Cluster::HAS_FACETED
                    } else {
                        Cluster::HAS_SMOOTH
                    },
                0
            );
            for (edge, twin) in geometry.twins[index].into_iter().enumerate() {
                let vertex = geometry.vertices[face.corners[edge] as usize];
                assert!(vertex.position.distance(cluster.centre) <= cluster.radius);
                assert!(in_cone(vertex.normal.get()));
                assert!(face.is_sharp(edge) || in_cone(face_normal(geometry, twin.face().index())));
                assert!(twin != HalfEdge::NONE || cluster.flags & Cluster::CLOSED == 0);
            }
        }
    }
    assert_eq!(next as usize, geometry.faces.len());
}

pub fn check_lines(lines: &Lines) {
    let mut next = 0;
    for (polyline, index) in lines.polylines.iter().zip(0..) {
        assert_eq!(polyline.first_point, next);
        assert!(polyline.point_count >= 2 && polyline.kinds.0 != 0);
        next += polyline.point_count;
        let points = &lines.points[polyline.points()];
        assert!(
            points
                .iter()
                .all(|point| point.polyline == index && (0.0..=1.0).contains(&point.importance))
        );
        assert_eq!(points[points.len() - 1].edge, HalfEdge::NONE);
        let length: f32 = points
            .windows(2)
            .map(|pair| pair[0].position.distance(pair[1].position))
            .sum();
        assert!((length - polyline.length).abs() <= 1e-4 * length);
    }
    assert_eq!(next as usize, lines.points.len());
}
