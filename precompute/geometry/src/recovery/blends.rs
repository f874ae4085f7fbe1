//! The shape of what lies on no primitive: blends, and other free surfaces.
//!
//! A paraboloid is fitted round each triangle, and each triangle then takes the best fit that covers
//! it. A fit that straddles the boundary of a face is poor, so the two sides of a boundary take
//! their shapes from their own faces, as in Harten's essentially non-oscillatory interpolation.

use glam::{DMat2, DVec2, DVec3, dvec2};
use rayon::prelude::*;

use super::algebra::LeastSquares;
use super::polygons::{Polygons, halves, tilt};
use super::regions::Regions;
use super::shape::Shape;
use crate::mesh::{face_of, next, previous};
use crate::{FINE_GRAIN, NONE};

/// A paraboloid has six unknowns, and a few more vertices show whether it fits.
const LEAST_VERTICES: usize = 10;
/// Triangles taken on each side of a corner, where a fan of slivers would add only time.
const WIDEST_FAN: usize = 7;
/// Vertices on only two lines say nothing of the curvature between them. See [`LeastSquares::solve`].
const LEAST_PIVOT: f64 = 0.05;
/// Radians. A fit whose triangles tilt more from it describes no smooth surface.
const WORST: f64 = 0.026;
/// A polygon of more vertices is a plane.
const MOST_CORNERS: usize = 6;

/// The height `c₀ + c₁ x + c₂ y + c₃ x² + c₄ y² + c₅ x y` over a plane.
#[derive(Clone, Copy)]
pub struct Paraboloid {
    origin: DVec3,
    /// Square to each other, and each as long as one over the vertices' spread along it.
    axes: [DVec3; 2],
    up: DVec3,
    coefficients: [f64; 6],
    /// How far its triangles tilt from it, in radians.
    pub error: f64,
}

impl Paraboloid {
    fn fit(polygons: &Polygons, faces: &[u32], vertices: &[u32]) -> Option<Self> {
        let surface = polygons.surface;
        let vector_area = |&face: &u32| surface.normal(face as usize) * surface.area(face as usize);
        let up: glam::Vec3A = faces.iter().map(vector_area).sum();
        let up = up.as_dvec3().try_normalize()?;
        let points = vertices.iter().map(|&vertex| polygons.point(vertex));
        let origin = points.clone().sum::<DVec3>() / vertices.len() as f64;
        let (u, v) = up.any_orthonormal_pair();
        let moments = |point: DVec3| {
            let (x, y) = ((point - origin).dot(u), (point - origin).dot(v));
            DVec3::new(x * x, y * y, x * y) / vertices.len() as f64
        };
        let [xx, yy, xy] = points.clone().map(moments).sum::<DVec3>().to_array();
        let gap = (xx - yy).hypot(2.0 * xy);
        let long = DVec2::from_angle((2.0 * xy).atan2(xx - yy) / 2.0);
        let mut fit = Self {
            origin,
            axes: [(long, gap), (long.perp(), -gap)]
                .map(|(axis, gap)| (axis.x * u + axis.y * v) / ((xx + yy + gap) / 2.0).sqrt()),
            up,
            coefficients: [0.0; 6],
            error: 0.0,
        };
        let mut problem = LeastSquares::new();
        points.for_each(|point| problem.add(fit.terms(point), (point - origin).dot(up)));
        fit.coefficients = problem.solve(6, 0.0, LEAST_PIVOT)?;

        let (mut squares, mut weights) = (0.0, 0.0);
        for &face in faces {
            let triangle = polygons.triangle(face);
            let (tilt, weight) = tilt(triangle, triangle.map(|point| fit.gap(point)));
            squares += (tilt * weight).powi(2);
            weights += weight.powi(2);
        }
        fit.error = (squares / weights).sqrt();
        (fit.error < WORST).then_some(fit)
    }

    fn place(&self, point: DVec3) -> DVec2 {
        self.axes.map(|axis| axis.dot(point - self.origin)).into()
    }

    fn terms(&self, point: DVec3) -> [f64; 6] {
        let DVec2 { x, y } = self.place(point);
        [1.0, x, y, x * x, y * y, x * y]
    }

    fn gap(&self, point: DVec3) -> f64 {
        let terms = self.terms(point).into_iter().zip(self.coefficients);
        (point - self.origin).dot(self.up) - terms.map(|(term, c)| term * c).sum::<f64>()
    }

    /// At a point of the surface, across an edge that runs in the direction `along`.
    pub fn shape(&self, point: DVec3, along: DVec3) -> Shape {
        let [_, x, y, xx, yy, xy] = self.coefficients;
        let hessian = DMat2::from_cols(dvec2(2.0 * xx, xy), dvec2(xy, 2.0 * yy));
        let slope = dvec2(x, y) + hessian * self.place(point);
        let steepest = slope.x * self.axes[0] + slope.y * self.axes[1];
        let (normal, stretch) = (self.up - steepest).normalize_and_length();
        let form = |a: DVec3, b: DVec3| {
            let [a, b] = [a, b].map(|v| DVec2::from(self.axes.map(|axis| axis.dot(v))));
            -a.dot(hessian * b) / stretch
        };
        let side = normal.cross(along).normalize();
        let along = side.cross(normal);
        let (across, lengthwise) = (form(side, side), form(along, along));
        let spread = (across - lengthwise).hypot(2.0 * form(side, along));
        Shape {
            normal,
            across,
            greatest: ((across + lengthwise).abs() + spread) / 2.0,
        }
    }
}

/// A patch's free surfaces.
pub struct Blends {
    /// For each of its faces, the fit round it.
    fits: Vec<Option<Paraboloid>>,
    /// For each of its faces, the place in `fits` of the best that covers it, or `NONE`.
    best: Vec<u32>,
}

impl Blends {
    pub fn new(polygons: &Polygons, regions: &Regions) -> Self {
        let is_free = |face: usize| {
            let polygon = polygons.of_face(face);
            regions.of(polygon).is_none() && polygons.vertices(polygon).len() <= MOST_CORNERS
        };
        let fit = |(faces, vertices): &mut (Vec<u32>, Vec<u32>), &face: &u32| {
            if !is_free(face as usize) {
                return None;
            }
            surround(polygons, face, is_free, faces);
            let corners = |&face: &u32| polygons.surface.mesh.faces[face as usize];
            vertices.clear();
            vertices.extend(faces.iter().flat_map(corners));
            vertices.sort_unstable();
            vertices.dedup();
            if vertices.len() < LEAST_VERTICES {
                return None;
            }
            Paraboloid::fit(polygons, faces, vertices)
        };
        let fits: Vec<_> = (polygons.patch.par_iter().with_min_len(FINE_GRAIN))
            .map_init(Default::default, fit)
            .collect();
        let (mut best, mut faces) = (vec![NONE; fits.len()], Vec::new());
        let error = |place: u32| Some(fits.get(place as usize)?.as_ref()?.error);
        for (&face, place) in polygons.patch.iter().zip(0..) {
            let Some(own) = error(place) else { continue };
            surround(polygons, face, is_free, &mut faces);
            for &face in &faces {
                let best = &mut best[polygons.place(face as usize)];
                if error(*best).is_none_or(|held| own < held) {
                    *best = place;
                }
            }
        }
        Self { fits, best }
    }

    /// The fit for the face at a place in the patch.
    pub fn at(&self, place: usize) -> Option<&Paraboloid> {
        self.fits.get(self.best[place] as usize)?.as_ref()
    }
}

/// Lists the free faces round the corners of one, as far as the nearest crease or primitive.
fn surround(polygons: &Polygons, face: u32, is_free: impl Fn(usize) -> bool, faces: &mut Vec<u32>) {
    let surface = polygons.surface;
    let across = |half: u32| {
        let twin = (!surface.is_sharp(half)).then(|| surface.twin(half));
        twin.filter(|&twin| is_free(face_of(twin)))
    };
    faces.clear();
    faces.push(face);
    for half in halves(face) {
        for turn in [next, previous] {
            let fan = std::iter::successors(across(half), |&entry| across(turn(entry)));
            for entry in fan.take(WIDEST_FAN) {
                let is_round = entry != surface.twin(half) && faces.contains(&(entry / 3));
                if is_round {
                    break;
                }
                if !faces.contains(&(entry / 3)) {
                    faces.push(entry / 3);
                }
            }
        }
    }
}
