//! The direction field: at each point, the axis that the surface bends round.
//!
//! As in Hertzmann and Zorin, "Illustrating Smooth Surfaces" (2000), the principal directions are
//! trusted where the surface is like a cylinder, and spread smoothly from there. They are taken
//! from the scatter of the normals in a grid over space, so the field does not depend on the
//! tessellation, and is exact on a cylinder however coarse.

use glam::{Mat3A, UVec3, Vec3, Vec3A};

use crate::regions::Mesh;
use crate::trace::Bounds;

/// A cell is at least so many lines wide. A finer field would turn faster than lines can follow.
const LEAST_CELL_LINES: f32 = 3.0;
/// The share of an axis that is taken out along the normal. Lines would circle an axis that stood
/// square to the surface.
const FLATTENING: f32 = 0.5;

/// How closely the field follows the surface.
struct Smoothing {
    /// The most cells along a side of the grid.
    cells: f32,
    /// Rounds of blurring, for the normals and then for the axes.
    rounds: [usize; 2],
    /// In squared radians: normals that scatter less than this over a few cells give a weak axis.
    weak_bend: f32,
    /// How strongly the upright pulls, where a strong axis has 1. It decides on spheres and flats.
    upright_pull: f32,
}

/// On a sculpted form, lines sweep over the bumps and turn only with limbs.
const SCULPTED: Smoothing = Smoothing {
    cells: 28.0,
    rounds: [3, 7],
    weak_bend: 0.15,
    upright_pull: 0.33,
};

/// On a machined part, they keep true to every cylinder.
const MACHINED: Smoothing = Smoothing {
    cells: 40.0,
    rounds: [2, 2],
    weak_bend: 0.01,
    upright_pull: 0.03,
};

/// A region whose normals leave one plane by less than this share of their scatter is a cylinder.
const CYLINDER: f32 = 1e-4;

pub(crate) enum AxisField {
    Constant(Vec3A),
    Grid {
        origin: Vec3A,
        cells_per_unit: f32,
        size: UVec3,
        /// Of unit length and either sign.
        axes: Vec<Vec3A>,
    },
}

impl AxisField {
    /// For the `faces` of a region within `domain`, with lines `spacing` apart.
    pub fn of_form(mesh: Mesh, faces: &[u32], domain: &Bounds, spacing: f32, up: Vec3A) -> Self {
        let (mut bounds, mut whole) = (Bounds::EMPTY, Mat3A::ZERO);
        for &face in faces {
            let [a, b, c] = mesh.corners(face);
            bounds = bounds.with(a).with(b).with(c);
            whole += scatter((b - a).cross(c - a));
        }
        let whole = whole / trace(&whole).max(f32::MIN_POSITIVE);
        let axis = main_axis(adjugate(&whole));
        if axis.dot(whole * axis) < CYLINDER * trace(&adjugate(&whole)) {
            return Self::Constant(axis);
        }

        let smoothing = if mesh.faces[faces[0] as usize].is_faceted() {
            MACHINED
        } else {
            SCULPTED
        };
        let (low, high) = (bounds.low.max(domain.low), bounds.high.min(domain.high));
        let extent = (high - low).max(Vec3A::ZERO);
        let cell = (extent.max_element() / smoothing.cells).max(LEAST_CELL_LINES * spacing);
        let (origin, size) = (low - cell, (extent / cell).as_uvec3() + 4);
        let mut cells = vec![Mat3A::ZERO; size.element_product() as usize];
        domain.for_each_piece(mesh, faces, cell / 2.0, |_, centre, normal| {
            let at = ((centre - origin) / cell + 0.5).as_uvec3().min(size - 1);
            cells[index_of(at, size)] += scatter(normal);
        });
        blur(&mut cells, size, smoothing.rounds[0]);
        let normals = cells.clone();
        let upright = outer(up) * smoothing.upright_pull;
        for cell in cells.iter_mut().filter(|cell| trace(cell) > 0.0) {
            // The adjugate weighs each principal direction by how far the normals turn across it.
            let (area, along) = (trace(cell), adjugate(&(*cell / trace(cell))));
            *cell = (along / (trace(&along) + smoothing.weak_bend) + upright) * area;
        }
        blur(&mut cells, size, smoothing.rounds[1]);
        Self::Grid {
            origin,
            cells_per_unit: cell.recip(),
            size,
            axes: cells
                .into_iter()
                .zip(normals)
                .map(|(axes, normals)| {
                    let squeeze =
                        Mat3A::IDENTITY - normals * (FLATTENING / trace(&normals).max(1e-30));
                    main_axis(squeeze * axes * squeeze)
                })
                .collect(),
        }
    }

    /// Of unit length, and of either sign.
    #[inline]
    pub fn at(&self, position: Vec3A) -> Vec3A {
        let (place, size, axes) = match self {
            Self::Constant(axis) => return *axis,
            Self::Grid {
                origin,
                cells_per_unit,
                size,
                axes,
            } => ((position - origin) * cells_per_unit, *size, axes),
        };
        let corner = place.as_uvec3().min(size - 2);
        let (share, first) = (Vec3::from(place) - corner.as_vec3(), index_of(corner, size));
        let (row, layer) = (size.x as usize, (size.x * size.y) as usize);
        let blend = |a: Vec3A, b: Vec3A, t: f32| a * (1.0 - t) + b * t.copysign(a.dot(b));
        let along_x = |index: usize| blend(axes[index], axes[index + 1], share.x);
        let along_y = |index: usize| blend(along_x(index), along_x(index + row), share.y);
        blend(along_y(first), along_y(first + layer), share.z).normalize_or_zero()
    }
}

#[inline]
fn index_of(at: UVec3, size: UVec3) -> usize {
    ((at.z * size.y + at.y) * size.x + at.x) as usize
}

#[inline]
fn outer(v: Vec3A) -> Mat3A {
    Mat3A::from_cols(v * v.x, v * v.y, v * v.z)
}

/// The second moment of a unit normal, weighted by the length that it is given with.
#[inline]
fn scatter(normal: Vec3A) -> Mat3A {
    outer(normal) * normal.length().max(1e-30).recip()
}

#[inline]
fn trace(matrix: &Mat3A) -> f32 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// Of a symmetric matrix. Each eigenvalue becomes the product of the other two.
#[inline]
fn adjugate(matrix: &Mat3A) -> Mat3A {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

/// The eigenvector of the largest eigenvalue, by repeated squaring.
fn main_axis(mut matrix: Mat3A) -> Vec3A {
    if trace(&matrix) <= 1e-30 {
        return Vec3A::ZERO;
    }
    for _ in 0..7 {
        matrix /= trace(&matrix);
        matrix *= matrix;
    }
    let diagonal = Vec3A::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z);
    matrix.col(diagonal.max_position()).normalize_or_zero()
}

/// Each round averages every cell with its two neighbours along each axis.
fn blur(cells: &mut [Mat3A], size: UVec3, rounds: usize) {
    let size = size.as_usizevec3();
    for (stride, count) in [(1, size.x), (size.x, size.y), (size.x * size.y, size.z)] {
        for block in cells.chunks_mut(stride * count) {
            for _ in 0..rounds {
                // A mean with the next and then with the one before is the kernel 1, 2, 1.
                for index in 0..block.len() - stride {
                    block[index] = (block[index] + block[index + stride]) * 0.5;
                }
                for index in (stride..block.len()).rev() {
                    block[index] = (block[index] + block[index - stride]) * 0.5;
                }
            }
        }
    }
}
