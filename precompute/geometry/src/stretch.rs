//! Uneven scales and shears, which change a mesh's angles and so are baked into parts of their own.

use drypoint_import::pose::normal_matrix;
use drypoint_import::{RawMesh, RawScene};
use glam::{DMat3, DVec3};
use rustc_hash::FxHashSet;

/// A scale this near to even is even. Files store transforms in single precision, or to six digits.
const EVEN: f64 = 2e-5;
/// Stretches are rounded to this share.
const FINE: f64 = 1e-6;
/// And to this where a mesh is scattered at many scales that were each rounded to a few digits.
const COARSE: f64 = 4e-3;
/// A mesh is scattered if it would be baked this many times over, into this many triangles.
const SCATTERED: (usize, usize) = (16, 50_000);

#[derive(Clone, Copy)]
pub struct Factors {
    /// `None` where the scale is even.
    pub stretch: Option<DMat3>,
    /// What follows it, and keeps angles.
    pub rest: DMat3,
}

impl Factors {
    /// Instances that differ only by rotation and size get the same stretch.
    fn new(matrix: DMat3, step: f64) -> Self {
        let size = matrix.x_axis.length();
        let x = matrix.x_axis / size;
        let y = matrix.y_axis.reject_from_normalized(x).normalize();
        let z = matrix
            .z_axis
            .reject_from_normalized(x)
            .reject_from_normalized(y)
            .normalize();
        let turn = DMat3::from_cols(x, y, z);
        let exact = turn.transpose() * matrix / size;
        let round = |value: f64| (value / step).round() * step + 0.0;
        let column = |axis: usize| {
            let (own, unit) = (exact.col(axis), DVec3::AXES[axis]);
            let slant = own / own[axis] - unit;
            (unit + slant.map(round)) * round(own[axis].ln()).exp()
        };
        let stretch = DMat3::from_cols(column(0), column(1), column(2));
        if stretch.is_finite() && stretch.y_axis.y.min(stretch.z_axis.z) > 1e-6 {
            Self {
                stretch: Some(stretch)
                    .filter(|&stretch| !stretch.abs_diff_eq(DMat3::IDENTITY, EVEN)),
                rest: turn * size,
            }
        } else {
            Self {
                stretch: Some(matrix),
                rest: DMat3::IDENTITY,
            }
        }
    }

    /// Of one matrix, with no regard to other instances.
    pub fn of(matrix: DMat3) -> Self {
        Self::new(matrix, FINE)
    }

    /// Equal for equal stretches.
    pub fn key(&self) -> Option<[u64; 9]> {
        self.stretch
            .map(|stretch| stretch.to_cols_array().map(f64::to_bits))
    }
}

/// For each instance.
pub fn factors(scene: &RawScene) -> Vec<Factors> {
    let mut all: Vec<_> = scene
        .instances
        .iter()
        .map(|instance| Factors::of(instance.transform.matrix3))
        .collect();
    let (mut seen, mut variants) = (FxHashSet::default(), vec![0; scene.meshes.len()]);
    for (instance, factors) in scene.instances.iter().zip(&all) {
        variants[instance.mesh] += usize::from(seen.insert((instance.mesh, factors.key())));
    }
    for (instance, factors) in scene.instances.iter().zip(&mut all) {
        let (count, triangles) = (
            variants[instance.mesh],
            scene.meshes[instance.mesh].triangles.len(),
        );
        if count > SCATTERED.0 && count * triangles > SCATTERED.1 {
            *factors = Factors::new(instance.transform.matrix3, COARSE);
        }
    }
    all
}

pub fn bake(mesh: &mut RawMesh, stretch: DMat3) {
    for position in &mut mesh.positions {
        *position = stretch * *position;
    }
    let cofactors = normal_matrix(stretch);
    for normal in &mut mesh.normals {
        *normal = (cofactors * normal.as_dvec3())
            .normalize_or_zero()
            .as_vec3();
    }
}
