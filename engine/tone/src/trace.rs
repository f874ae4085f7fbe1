//! Lines as they are traced on a part, before any camera sees them.

use glam::Vec3A;

use crate::regions::Mesh;

/// The distance between a line's points, as a share of that between lines.
pub(crate) const STEP: f32 = 1.0;

#[derive(Clone, Copy)]
pub(crate) struct TracedPoint {
    /// In the part's coordinates, as is `normal`.
    pub position: Vec3A,
    pub normal: Vec3A,
    pub face: u32,
    pub rank: u8,
    /// The width of the strip of surface that is nearer to this line than to any other, in spacings.
    pub room: f32,
}

pub(crate) struct TracedLine {
    pub points: Vec<TracedPoint>,
    /// One more than that of the line on its right.
    pub number: i32,
}

/// A box in a part's coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub low: Vec3A,
    pub high: Vec3A,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: Vec3A::MAX,
        high: Vec3A::MIN,
    };

    #[inline]
    pub fn with(self, point: Vec3A) -> Self {
        Self {
            low: self.low.min(point),
            high: self.high.max(point),
        }
    }

    #[inline]
    pub fn contains(&self, point: Vec3A) -> bool {
        (point.cmpge(self.low) & point.cmple(self.high)).all()
    }

    /// Cuts `faces` into pieces no longer than `longest`, and visits those in the box with their
    /// face, their centre and their face's normal, as long as twice their area.
    pub fn for_each_piece(
        &self,
        mesh: Mesh,
        faces: &[u32],
        longest: f32,
        mut visit: impl FnMut(u32, Vec3A, Vec3A),
    ) {
        let mut pending = Vec::new();
        for &face in faces {
            pending.push(mesh.corners(face));
            while let Some(corners @ [a, b, c]) = pending.pop() {
                let (low, high) = (a.min(b).min(c), a.max(b).max(c));
                if (low.cmpgt(self.high) | high.cmplt(self.low)).any() {
                    continue;
                }
                if (high - low).max_element() <= longest {
                    visit(face, (a + b + c) / 3.0, (b - a).cross(c - a));
                    continue;
                }
                let lengths = Vec3A::new(
                    a.distance_squared(b),
                    b.distance_squared(c),
                    c.distance_squared(a),
                );
                let [a, b, c] = [0, 1, 2].map(|k| corners[(lengths.max_position() + k) % 3]);
                pending.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]]);
            }
        }
    }
}

/// The direction across the lines that go round `axis` on a surface, turned by an angle with this
/// sine and cosine. A line lies in the plane square to it.
#[inline]
pub(crate) fn across_lines(axis: Vec3A, normal: Vec3A, (sin, cos): (f32, f32)) -> Vec3A {
    axis * cos + normal.cross(axis) * sin
}
