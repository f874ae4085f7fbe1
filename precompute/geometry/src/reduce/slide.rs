//! What becomes of the faces round a vertex when it slides onto a neighbour.

use drypoint_lanes::Vec3x4;
use glam::{Vec3A, Vec4};

/// A vertex with more neighbours stays.
pub const MOST_NEIGHBOURS: usize = 10;
/// A new face's height over its longest edge, seen along the normal. Thinner ones show in the lines.
const LEAST_FATNESS: f32 = 0.2;
/// The cosine of the most by which a new face may lean from the ring's normal.
const LEAST_COSINE: f32 = 0.6;
/// The most by which a face of the ring may be turned over, as its height over its length.
const MOST_FOLD: f32 = 0.02;
/// How much an edge's climb counts against it beside its length, so that slides follow grooves.
const CLIMB_WEIGHT: f32 = 4.0;

/// The offsets from a vertex to its neighbours, in order. The list goes round twice, so that any
/// turn of it is a slice.
#[derive(Default)]
pub struct Ring {
    pub count: usize,
    coordinates: [[f32; 2 * MOST_NEIGHBOURS + 4]; 3],
}

impl Ring {
    #[inline]
    pub fn set(&mut self, rank: usize, offset: Vec3A) {
        for (list, value) in self.coordinates.iter_mut().zip(offset.to_array()) {
            list[rank] = value;
        }
    }

    #[inline]
    pub fn close(&mut self, count: usize) {
        self.count = count;
        for list in &mut self.coordinates {
            list.copy_within(..MOST_NEIGHBOURS, count);
        }
    }

    #[inline]
    fn four(&self, first: usize) -> Vec3x4 {
        Vec3x4::from(
            self.coordinates
                .each_ref()
                .map(|list| Vec4::from_slice(&list[first..])),
        )
    }

    #[inline]
    fn one(&self, rank: usize) -> Vec3A {
        self.coordinates.each_ref().map(|list| list[rank]).into()
    }

    /// `None` where the fan folds over: the vertex may be the tip of a fin that lies in its plane.
    #[inline]
    pub fn survey(&self, longest: f32) -> Option<Survey> {
        let mut sums = [Vec4::ZERO; 3];
        let is_used = |first: usize| lanes(first).cmplt(Vec4::splat(self.count as f32));
        for first in (0..self.count).step_by(4) {
            let areas = self.four(first).cross(self.four(first + 1));
            for (sum, area) in sums.iter_mut().zip(areas.to_array()) {
                *sum += Vec4::select(is_used(first), area, Vec4::ZERO);
            }
        }
        let normal = Vec3A::from(sums.map(Vec4::element_sum)).try_normalize()?;
        let (mut best, mut thinnest) = ([u32::MAX; 2], Vec4::splat(LEAST_FATNESS));
        for first in (0..self.count).step_by(4) {
            let (a, b) = (self.four(first), self.four(first + 1));
            let fatness = a.cross(b).dot(Vec3x4::splat(normal)) / longest_side_squared(a, b);
            thinnest = Vec4::select(is_used(first), thinnest.min(fatness), thinnest);
            let costs = a.dot(a) + CLIMB_WEIGHT * longest * a.dot(Vec3x4::splat(normal)).abs();
            for (cost, rank) in costs.to_array().into_iter().zip(first..) {
                let key = cost.to_bits() & !0xf | rank as u32;
                let key = if rank < self.count { key } else { u32::MAX };
                best = [best[0].min(key), best[1].min(best[0].max(key))];
            }
        }
        (thinnest.min_element() > -MOST_FOLD).then(|| Survey {
            normal,
            longest,
            least_fatness: thinnest.min_element().max(0.0),
            targets: best.map(|key| key as usize & 0xf),
        })
    }

    /// `None` if the slide would make a long edge, a sliver or a fold.
    #[inline]
    pub fn slide(&self, target: usize, survey: &Survey) -> Option<Slide> {
        let mut slide = Slide {
            apex: self.one(target),
            faces: self.count - 2,
            ..Slide::default()
        };
        let (apex, normal) = (Vec3x4::splat(slide.apex), Vec3x4::splat(survey.normal));
        for first in (0..slide.faces).step_by(4) {
            let [a, b] = [1, 2].map(|step| self.four(target + first + step) - apex);
            let own = a.cross(b);
            let (area, area_squared) = (own.dot(normal), own.dot(own));
            let is_fat = area.cmpgt(survey.least_fatness * longest_side_squared(a, b));
            let is_upright = (area * area).cmpgt(LEAST_COSINE * LEAST_COSINE * area_squared);
            let is_short = b.dot(b).cmple(Vec4::splat(survey.longest.powi(2)));
            // The last face's far edge is there already.
            let left = Vec4::splat(slide.faces as f32) - lanes(first);
            let is_good = is_fat & is_upright & (is_short | left.cmpeq(Vec4::ONE));
            if !(is_good | left.cmplt(Vec4::ONE)).all() {
                return None;
            }
            slide.normals[first / 4] = own;
            slide.areas_squared[first / 4] = area_squared;
            slide.sides[first / 4] = normal.cross(b);
        }
        Some(slide)
    }
}

/// What the slides of one vertex share.
pub struct Survey {
    /// The two most promising neighbours.
    pub targets: [usize; 2],
    normal: Vec3A,
    longest: f32,
    /// Lowered to that of the thinnest face there is, or slivers could never go.
    least_fatness: f32,
}

/// The faces that are left, which fan out from the target.
#[derive(Default)]
pub struct Slide {
    apex: Vec3A,
    faces: usize,
    /// As long as twice the faces' areas.
    normals: [Vec3x4; 2],
    areas_squared: [Vec4; 2],
    /// Across each face's far edge, towards the next face.
    sides: [Vec3x4; 2],
}

impl Slide {
    /// The face that a point lies at, if it is within `tolerance` of its plane.
    #[inline]
    pub fn place(&self, offset: Vec3A, tolerance: f32) -> Option<u32> {
        let point = Vec3x4::splat(offset - self.apex);
        let (mut beyond, mut near) = (0, 0);
        for four in 0..self.faces.div_ceil(4) {
            let height = self.normals[four].dot(point);
            let is_near = (height * height).cmple(tolerance * tolerance * self.areas_squared[four]);
            near |= is_near.bitmask() << (4 * four);
            beyond |= self.sides[four].dot(point).cmpgt(Vec4::ZERO).bitmask() << (4 * four);
        }
        let face = beyond.trailing_ones().min(self.faces as u32 - 1);
        (near >> face & 1 != 0).then_some(face)
    }
}

#[inline]
fn lanes(first: usize) -> Vec4 {
    Vec4::new(0.0, 1.0, 2.0, 3.0) + first as f32
}

/// Of the triangles that `a`, `b` and the origin make.
#[inline]
fn longest_side_squared(a: Vec3x4, b: Vec3x4) -> Vec4 {
    (a - b).length_squared().max(a.dot(a)).max(b.dot(b))
}
