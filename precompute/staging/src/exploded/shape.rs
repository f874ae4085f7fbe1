//! What exploding needs to know of a part's surface, in the part's own coordinates.

use drypoint_cache::Geometry;
use glam::{Mat3A, Vec3A};
use rustc_hash::FxHashMap;

use super::bvh::{Bounds, Bvh, Ray};

/// This many samples are spread by area, and as many again over the faces whatever their size, so
/// that a narrow shoulder has some.
pub const SAMPLES: usize = 256;
/// Two moments of inertia within this ratio of each other are those of a round or regular part.
const EQUAL_MOMENTS: f32 = 0.96;
/// The cosine of 2°: directions nearer than that are one.
pub const SAME_DIRECTION: f32 = 0.9994;
/// Faces that share a normal give a direction if they are this much of the surface.
const LEAST_FLAT_SHARE: f32 = 0.04;

#[derive(Clone, Copy)]
pub struct Sample {
    pub position: Vec3A,
    pub normal: Vec3A,
}

pub struct Shape {
    pub triangles: Vec<[Vec3A; 3]>,
    pub bvh: Bvh,
    /// The first [`SAMPLES`] each stand for an equal area, and any first few are spread evenly too.
    /// Empty if the part is only lines.
    pub samples: Vec<Sample>,
    pub area: f32,
    pub centroid: Vec3A,
    /// The sides of the even box with the same moments, shortest first.
    pub sides: [f32; 3],
    /// What it is round about, as a bolt or a washer is.
    pub axis: Option<Vec3A>,
    /// The normals of its largest flat faces.
    pub flats: Vec<Vec3A>,
}

/// Twice the area long.
fn normal([a, b, c]: &[Vec3A; 3]) -> Vec3A {
    (b - a).cross(c - a)
}

fn outer(v: Vec3A) -> Mat3A {
    Mat3A::from_cols(v * v.x, v * v.y, v * v.z)
}

impl Shape {
    pub fn of(geometry: &Geometry) -> Self {
        let corner = |vertex: u32| Vec3A::from(geometry.vertices[vertex as usize].position);
        let triangles: Vec<_> = geometry
            .faces
            .iter()
            .map(|face| face.corners.map(corner))
            .collect();
        let (mut area, mut centroid) = (0.0, Vec3A::ZERO);
        let (mut moments, mut facing) = (Mat3A::ZERO, Mat3A::ZERO);
        let mut areas_so_far = Vec::with_capacity(triangles.len());
        for triangle @ &[a, b, c] in &triangles {
            let own = normal(triangle).length() / 2.0;
            area += f64::from(own);
            areas_so_far.push(area as f32);
            centroid += (a + b + c) * own / 3.0;
            moments += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (own / 12.0);
            facing += outer(normal(triangle).normalize_or_zero()) * own;
        }
        let area = (area as f32).max(f32::MIN_POSITIVE);
        centroid /= area;
        let moments = eigen(moments * area.recip() - outer(centroid));
        let flats = flats(&triangles, area);
        // A flat face's normal is exact, and moments are only as even as the facets.
        let exact = |axis: Vec3A| {
            let mut flats = flats.iter().copied();
            flats
                .find(|flat| flat.dot(axis).abs() > SAME_DIRECTION)
                .unwrap_or(axis)
        };
        // A nut can have three equal moments, and then its normals tell its axis.
        let is_cubic = moments[0].0 > EQUAL_MOMENTS * moments[2].0;
        let boxes = triangles.iter().map(|&corners| Bounds::of(corners));
        Self {
            samples: samples(&triangles, &areas_so_far),
            bvh: Bvh::new(boxes.zip(0..).collect()),
            sides: moments.map(|(moment, _)| (8.0 * moment.max(0.0)).sqrt()),
            axis: odd_one_out(if is_cubic { eigen(facing) } else { moments }).map(exact),
            triangles,
            area,
            centroid,
            flats,
        }
    }

    /// Whether the ray meets a face that `counts`, given the distance and whether the ray enters
    /// the solid there.
    pub fn is_hit(&self, ray: &Ray, counts: impl Fn(f32, bool) -> bool) -> bool {
        self.bvh.find(|bounds| ray.meets(bounds)).any(|face| {
            // Möller and Trumbore's test.
            let [a, b, c] = self.triangles[face];
            let (ab, ac, from) = (b - a, c - a, ray.origin - a);
            let (p, q) = (ray.direction.cross(ac), from.cross(ab));
            let facing = ab.dot(p);
            let [u, v, t] = [from.dot(p), ray.direction.dot(q), ac.dot(q)].map(|x| x / facing);
            let is_inside = u >= -1e-5 && v >= -1e-5 && u + v <= 1.00001;
            is_inside && (0.0..=ray.end).contains(&t) && counts(t, facing > 0.0)
        })
    }
}

fn samples(triangles: &[[Vec3A; 3]], areas_so_far: &[f32]) -> Vec<Sample> {
    let Some(&area) = areas_so_far.last() else {
        return Vec::new();
    };
    let sample = |face: usize, u: f32, v: f32| {
        let [a, b, c] = triangles[face];
        Sample {
            position: a.lerp(b.lerp(c, v), u),
            normal: normal(&triangles[face]).normalize_or_zero(),
        }
    };
    // Steps of irrational length fill a range evenly at every count.
    let even = |k: usize, step: f32| ((k as f32 + 0.5) * step).fract();
    let by_area = (0..SAMPLES).map(|k| {
        let face = areas_so_far.partition_point(|&sum| sum < even(k, 0.618_034) * area);
        sample(
            face.min(triangles.len() - 1),
            even(k, 0.754_878).sqrt(),
            even(k, 0.569_84),
        )
    });
    let count = SAMPLES.min(triangles.len());
    let by_face = (0..count).map(|k| sample(k * triangles.len() / count, 2.0 / 3.0, 0.5));
    by_area.chain(by_face).collect()
}

fn flats(triangles: &[[Vec3A; 3]], area: f32) -> Vec<Vec3A> {
    let mut sums: FxHashMap<[i32; 3], Vec3A> = FxHashMap::default();
    for triangle in triangles {
        let own = normal(triangle);
        let own = own * own.dot(Vec3A::new(0.83, 0.47, 0.29)).signum();
        *sums
            .entry(direction_key(own.normalize_or_zero()))
            .or_default() += own / 2.0;
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.retain(|(_, sum)| sum.length() > LEAST_FLAT_SHARE * area);
    sums.sort_by(|a, b| b.1.length().total_cmp(&a.1.length()).then(a.0.cmp(&b.0)));
    sums.iter()
        .take(3)
        .map(|(_, sum)| sum.normalize())
        .collect()
}

/// Equal for unit vectors that are within about half a degree.
pub fn direction_key(direction: Vec3A) -> [i32; 3] {
    (direction * 100.0).round().as_ivec3().into()
}

/// The eigenvector whose value differs from the other two, if those are equal.
fn odd_one_out([least, middle, most]: [(f32, Vec3A); 3]) -> Option<Vec3A> {
    match [least.0 / middle.0, middle.0 / most.0].map(|ratio| ratio > EQUAL_MOMENTS) {
        [true, false] => Some(most.1),
        [false, true] => Some(least.1),
        _ => None,
    }
}

/// A symmetric matrix's eigenvalues, least first, with their vectors, by Jacobi's rotations.
fn eigen(mut matrix: Mat3A) -> [(f32, Vec3A); 3] {
    let mut vectors = Mat3A::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(18) {
        let angle = 0.5 * (2.0 * matrix.col(p)[q]).atan2(matrix.col(p)[p] - matrix.col(q)[q]);
        let (sin, cos) = angle.sin_cos();
        let mut turn = Mat3A::IDENTITY;
        (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cos, sin);
        (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (-sin, cos);
        (matrix, vectors) = (turn.transpose() * matrix * turn, vectors * turn);
    }
    let mut pairs = [0, 1, 2].map(|k| (matrix.col(k)[k], vectors.col(k)));
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs
}
