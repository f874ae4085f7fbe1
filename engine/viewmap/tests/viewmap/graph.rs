//! The shape of the graph, and the paths made from it.

use drypoint_cache::{LineKind, Model};
use drypoint_geometry::{Partition, instance_intersections, self_intersections};
use drypoint_import::RawMesh;
use drypoint_samples::{cuboid, cylinder, roughen, sphere, subdivide, torus};
use drypoint_viewmap::{DirectedEdge, Junction, MERGE_TOLERANCE, Options, ViewMap, ViewVertexId};
use glam::{DAffine3, DVec2, DVec3, dvec3};

use crate::scenes::*;

/// Asserts that the arrays agree with each other, and that edges neither cross nor run together.
pub fn assert_planar(map: &ViewMap) {
    for walk in map
        .edge_ids()
        .flat_map(|id| [DirectedEdge::from(id), DirectedEdge::from(id).reverse()])
    {
        assert!(map.leaving(map.tail(walk)).contains(&walk));
        assert_eq!(
            map.point(map.start(walk)).pixel,
            map.vertex(map.tail(walk)).pixel
        );
    }
    let degrees = (0..map.vertices().len() as u32).map(|k| map.leaving(ViewVertexId(k)).len());
    assert_eq!(degrees.sum::<usize>(), 2 * map.edges().len());

    let joined = map
        .points()
        .array_windows()
        .filter(|[a, b]| a.edge == b.edge);
    let segments: Vec<[DVec2; 2]> = joined.map(|[a, b]| [a.pixel, b.pixel]).collect();
    let heights = |[a, b]: [DVec2; 2], ends: [DVec2; 2]| {
        ends.map(|end| (b - a).normalize().perp_dot(end - a))
    };
    let passes =
        |[from, to]: [f64; 2]| from * to < 0.0 && from.abs().min(to.abs()) > MERGE_TOLERANCE;
    for (k, &first) in segments.iter().enumerate() {
        assert_ne!(first[0], first[1]);
        for &second in &segments[..k] {
            assert!(
                !(passes(heights(first, second)) && passes(heights(second, first))),
                "{first:?} crosses {second:?}"
            );
            let lies_on = |part: [DVec2; 2], whole| {
                part[0].distance(part[1]) > 0.5
                    && part.iter().all(|&end| distance_to(whole, end) < 0.02)
            };
            assert!(
                !lies_on(first, second) && !lies_on(second, first),
                "{first:?} runs along {second:?}"
            );
        }
    }
}

fn count(map: &ViewMap, junction: Junction) -> usize {
    map.vertices()
        .iter()
        .filter(|vertex| vertex.junction == junction)
        .count()
}

fn cube() -> Model {
    model(&[block([-1.0; 3], [1.0; 3])])
}

#[test]
fn a_cube_shows_nine_edges_and_hides_three() {
    let view = perspective([5.0, -4.0, 3.0]);
    let map = ViewMap::build(&cube(), &view, &FLAT);
    assert_eq!((map.edges().len(), map.vertices().len()), (9, 7));
    assert_eq!(
        (count(&map, Junction::Y), count(&map, Junction::Corner)),
        (4, 3)
    );
    let contours = map
        .edges()
        .iter()
        .filter(|edge| edge.kinds.contains(LineKind::Contour));
    assert_eq!(contours.count(), 6);
    assert!(map.edges().iter().all(|edge| edge.kind == LineKind::Crease));

    let map = ViewMap::build(&cube(), &view, &WITH_HIDDEN);
    assert_planar(&map);
    let hidden = map.edge_ids().filter(|&id| map.edge(id).invisibility == 1);
    assert_near(hidden.map(|id| length_3d(&map, id)).sum(), 6.0, 1e-6);
    assert_eq!(count(&map, Junction::T), 2);
}

#[test]
fn sharp_edges_are_contours_when_only_contours_are_asked_for() {
    let options = Options {
        lines: LineKind::Contour.into(),
        ..FLAT
    };
    let map = ViewMap::build(&cube(), &perspective([5.0, -4.0, 3.0]), &options);
    assert_eq!(map.line_set().visible_paths()[0].kind, LineKind::Contour);
    assert_eq!(
        visible_paths(&map).iter().map(Vec::len).collect::<Vec<_>>(),
        [7]
    );
}

#[test]
fn a_finely_cut_cube_seen_face_on_is_one_square_with_nothing_hidden() {
    let model = model(&[in_place(subdivide(&cuboid(DVec3::splat(2.0)), 3))]);
    let map = ViewMap::build(&model, &front(), &WITH_HIDDEN);
    assert_eq!(map.line_set().hidden_paths(), []);
    let paths = visible_paths(&map);
    assert_eq!((paths.len(), paths[0].len()), (1, 5));
    assert_eq!(paths[0][0], paths[0][4]);
    assert_near(length_of(&map, |_| true), 400.0, 1e-6);
    assert!(
        map.points().iter().all(|point| point.depth == 9.0),
        "the nearest of the lines stands for all"
    );
}

#[test]
fn lines_merge_within_the_tolerance_and_no_further() {
    let ink = |pixels: f64| {
        let solids = [
            block([-1.0, 0.0, 0.0], [0.0, 1.0, 1.0]),
            block([pixels / 50.0, 0.0, 0.0], [1.0; 3]),
        ];
        length_of(&ViewMap::build(&model(&solids), &front(), &FLAT), |_| true)
    };
    assert_near(ink(0.9 * MERGE_TOLERANCE), 350.0, 0.5);
    assert_near(ink(1.1 * MERGE_TOLERANCE), 400.0, 0.5);
}

#[test]
fn a_line_goes_on_through_a_t_junction() {
    let solids = [
        block([-1.0; 3], [1.0; 3]),
        block([0.0, 2.0, -0.5], [2.0, 3.0, 0.5]),
    ];
    let map = ViewMap::build(&model(&solids), &front(), &FLAT);
    assert_eq!(count(&map, Junction::T), 2);
    assert_eq!(visible_paths(&map).len(), 2);
    let edge_at = |map: &ViewMap, pixel| map.edge_of(place_at(map, pixel));
    let sequels = |map: &ViewMap, pixel| {
        let walk = DirectedEdge::from(edge_at(map, pixel));
        [walk, walk.reverse()].map(|walk| map.continuation(walk).map(|next| next.edge))
    };
    assert!(sequels(&map, [250.0, 110.0]).contains(&Some(edge_at(&map, [250.0, 150.0]))));
    assert!(sequels(&map, [275.0, 125.0]).contains(&None));

    let map = ViewMap::build(&model(&solids), &front(), &WITH_HIDDEN);
    let behind = edge_at(&map, [225.0, 125.0]);
    assert!(sequels(&map, [275.0, 125.0]).contains(&Some(behind)));
    assert_eq!(map.edge(behind).invisibility, 2);
}

#[test]
fn intersections_are_drawn_within_a_part_and_between_parts() {
    let solids = [
        block([-2.0, 0.0, -2.0], [2.0, 1.0, 2.0]),
        block([-0.3, -1.0, -0.5], [0.7, 0.5, 0.5]),
    ];
    for mut model in [model(&solids), model(&[merged(&solids)])] {
        model.intersections = Some(instance_intersections(&model));
        for part in &mut model.parts {
            part.intersections = Some(self_intersections(
                &part.geometry,
                &Partition::of(part, None),
            ));
        }
        let view = perspective([4.0, -9.0, 4.0]);
        let drawn = |options: &Options| {
            let map = ViewMap::build(&model, &view, options);
            let found = map
                .edge_ids()
                .filter(|&id| map.edge(id).kind == LineKind::Intersection);
            found.map(|id| length_3d(&map, id)).sum::<f64>()
        };
        assert_near(drawn(&Options::default()), 2.0, 1e-3);
        assert_near(
            drawn(&Options {
                hidden: true,
                ..Options::default()
            }),
            4.0,
            1e-3,
        );
        assert_eq!(drawn(&FLAT), 0.0);
    }
}

#[test]
fn a_wire_is_hidden_by_solids_and_crosses_their_lines() {
    let wires = RawMesh {
        positions: vec![
            dvec3(-2.0, 3.0, 0.5),
            dvec3(2.0, 3.0, 0.5),
            dvec3(-2.0, -3.0, -0.5),
            dvec3(2.0, -3.0, -0.5),
        ],
        wires: vec![[0, 1], [2, 3]],
        ..RawMesh::default()
    };
    let map = ViewMap::build(
        &model(&[block([-1.0; 3], [1.0; 3]), in_place(wires)]),
        &front(),
        &Options::default(),
    );
    assert_planar(&map);
    assert_near(
        length_of(&map, |edge| edge.kind == LineKind::Wire),
        100.0 + 200.0,
        1e-3,
    );
    assert_eq!(count(&map, Junction::T), 4);
}

#[test]
fn the_spokes_of_a_crowded_hub_are_joined_straight_across() {
    let tip = |k| DVec2::from_angle(std::f64::consts::TAU * f64::from(k) / 400.0).extend(0.0) * 2.5;
    let star = RawMesh {
        positions: (0..400).map(tip).chain([DVec3::ZERO]).collect(),
        wires: (0..400).map(|k| [k, 400]).collect(),
        ..RawMesh::default()
    };
    let map = ViewMap::build(
        &model(&[in_place(star)]),
        &parallel([0.0, 0.0, 9.0]),
        &Options::default(),
    );
    let paths = visible_paths(&map);
    assert_eq!(paths.len(), 200);
    assert!(paths.iter().all(|path| path.len() == 2));
}

#[test]
fn scale_and_picture_size_change_nothing_but_scale() {
    let solids = [
        block([-1.0; 3], [1.0; 3]),
        in_place(torus(1.3, 0.4, 24, 12)),
    ];
    let ink = |scale: f64, zoom: u32| {
        let grow = DAffine3::from_scale(DVec3::splat(scale));
        let scaled: Vec<_> = solids
            .iter()
            .map(|(mesh, place)| merged(&[(mesh.clone(), grow * *place)]))
            .collect();
        let view = perspective([5.0 * scale, -4.0 * scale, 3.0 * scale]);
        let view = drypoint_lines::View::new(view.camera, view.size * zoom).unwrap();
        length_of(&ViewMap::build(&model(&scaled), &view, &FLAT), |_| true) / f64::from(zoom)
    };
    for (scale, zoom) in [(1e-12, 1), (1e12, 1), (1e-30, 1), (1e30, 1), (1.0, 200)] {
        assert_near(
            ink(scale, zoom),
            ink(1.0, 1),
            if zoom == 1 { 0.01 } else { 2.0 },
        );
    }
}

#[test]
fn lines_stop_at_the_edge_of_the_page() {
    let map = ViewMap::build(
        &model(&[block([-9.0, 0.0, -1.0], [9.0, 1.0, 1.0])]),
        &front(),
        &FLAT,
    );
    assert_near(length_of(&map, |_| true), 800.0, 1e-9);
    assert_eq!(count(&map, Junction::End), 4);
    let elsewhere = model(&[
        block([20.0; 3], [21.0; 3]),
        block([0.0, -13.0, 0.0], [1.0, -12.0, 1.0]),
    ]);
    for model in [elsewhere, Model::default()] {
        assert_eq!(ViewMap::build(&model, &front(), &WITH_HIDDEN).edges(), []);
    }
}

#[test]
fn paths_run_along_every_edge_once() {
    let map = ViewMap::build(
        &model(&[in_place(cylinder(1.5, 2.0, 500, 1))]),
        &perspective([5.0, -4.0, 3.0]),
        &FLAT,
    );
    let paths = visible_paths(&map);
    assert_eq!(paths.len(), 4, "a rim, half a rim and two sides");
    let sides: Vec<[DVec2; 2]> = paths
        .iter()
        .flat_map(|path| path.array_windows().copied())
        .collect();
    let length = sides.iter().map(|[a, b]| a.distance(*b)).sum();
    // The map merges a side with a rim where they run together.
    assert_near(length, length_of(&map, |_| true), 1.0);
    for point in map.points() {
        assert!(
            sides
                .iter()
                .any(|&side| distance_to(side, point.pixel) < MERGE_TOLERANCE)
        );
    }
}

#[test]
fn the_map_is_the_same_on_any_number_of_threads() {
    let ring = (
        roughen(&torus(1.4, 0.4, 96, 48), 0.01, 3),
        DAffine3::from_rotation_x(0.4),
    );
    let model = model(&[ring, in_place(roughen(&sphere(1.2, 4), 0.02, 5))]);
    for hidden in [false, true] {
        let build = |threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| {
                ViewMap::build(
                    &model,
                    &perspective([5.0, -4.0, 1.0]),
                    &Options {
                        hidden,
                        ..Options::default()
                    },
                )
            })
        };
        let (one, many) = (build(1), build(5));
        assert!(one.edges().len() > 10);
        assert_eq!(
            (one.points(), one.edges(), one.vertices()),
            (many.points(), many.edges(), many.vertices())
        );
    }
}

#[test]
fn copies_of_a_part_in_one_place_are_drawn_as_the_first_alone() {
    let (mut many, view) = (cube(), perspective([5.0, -4.0, 3.0]));
    many.instances = vec![many.instances[0].clone(); 5000];
    let [one, many] = [cube(), many].map(|model| ViewMap::build(&model, &view, &WITH_HIDDEN));
    assert_eq!(one.edges(), many.edges());
}
