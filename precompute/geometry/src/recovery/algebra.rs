//! The small dense problems that fitting needs.

use glam::{DMat3, DVec3};

/// A linear least-squares problem in up to `N` unknowns, held as its normal equations.
#[derive(Clone, Copy)]
pub struct LeastSquares<const N: usize> {
    /// Only the lower triangle is filled.
    matrix: [[f64; N]; N],
    right: [f64; N],
}

impl<const N: usize> LeastSquares<N> {
    pub fn new() -> Self {
        Self {
            matrix: [[0.0; N]; N],
            right: [0.0; N],
        }
    }

    /// Asks that `row` times the unknowns be `value`.
    #[inline]
    pub fn add(&mut self, row: [f64; N], value: f64) {
        for i in 0..N {
            for j in 0..=i {
                self.matrix[i][j] += row[i] * row[j];
            }
            self.right[i] += row[i] * value;
        }
    }

    /// How much of the squared error an undamped solution takes away.
    pub fn gain(&self, solution: [f64; N]) -> f64 {
        (0..N).map(|i| solution[i] * self.right[i]).sum()
    }

    /// Solves for the first `count` unknowns by Cholesky's method, with the diagonal raised by the
    /// share `damping`. `None` if less than `least_pivot` of some column is independent of the others.
    pub fn solve(&self, count: usize, damping: f64, least_pivot: f64) -> Option<[f64; N]> {
        let (mut lower, mut x) = (self.matrix, [0.0; N]);
        for i in 0..count {
            lower[i][i] *= 1.0 + damping;
            for j in 0..=i {
                let rest = lower[i][j] - (0..j).map(|k| lower[i][k] * lower[j][k]).sum::<f64>();
                if j < i {
                    lower[i][j] = rest / lower[j][j];
                } else if rest > least_pivot * self.matrix[i][i] {
                    lower[i][i] = rest.sqrt();
                } else {
                    return None;
                }
            }
            x[i] = (self.right[i] - (0..i).map(|k| lower[i][k] * x[k]).sum::<f64>()) / lower[i][i];
        }
        for i in (0..count).rev() {
            x[i] = (x[i] - (i + 1..count).map(|k| lower[k][i] * x[k]).sum::<f64>()) / lower[i][i];
        }
        Some(x)
    }
}

/// The matrix `a bᵀ`.
pub fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

pub fn trace(matrix: DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// The eigenvector of a positive semi-definite matrix's least eigenvalue, if one stands out.
pub fn least_eigenvector(matrix: DMat3) -> Option<DVec3> {
    // It is the adjugate's greatest, which a few squarings bring out.
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    let mut power = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    for _ in 0..5 {
        power *= trace(power).recip();
        power *= power;
    }
    let columns = [power.x_axis, power.y_axis, power.z_axis].into_iter();
    columns
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?
        .try_normalize()
}
