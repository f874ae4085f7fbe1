//! Evenly spaced lines on a curved region, after Jobard and Lefer, "Creating Evenly-Spaced
//! Streamlines of Arbitrary Density" (1997), traced over the mesh and not on the page.

use glam::Vec3A;
use rayon::prelude::*;

use super::neighbours::Neighbours;
use super::options::Budget;
use crate::field::AxisField;
use crate::regions::{Mesh, Regions};
use crate::trace::{Bounds, STEP, TracedLine, TracedPoint, across_lines};

/// As shares of the spacing: a line starts only this far from the others, and stops this near.
const SEED_ROOM: f32 = 0.94;
const STOP_ROOM: f32 = 0.68;
/// A line stops where the field turns by more than about 35 degrees in a step.
const LEAST_TURN_COSINE: f32 = 0.82;
/// Where the axis stands so nearly square to the surface, lines would circle it too tightly.
const LEAST_TILT: f32 = 0.06;
/// A line that others have cut down to fewer points would be a speck.
const LEAST_POINTS: usize = 5;
/// New lines are tried beside every so many points.
const SEED_STRIDE: usize = 3;
/// The room beside a line is measured at every so many points.
const ROOM_STRIDE: usize = 4;
/// A line's own points do not stop it unless they are more than so many steps back.
const OWN_STEPS: usize = 2;
/// A walk that crosses more faces in one step is going round a vertex.
const MOST_FACES_A_STEP: usize = 4096;

pub(super) struct Tracer<'a> {
    pub mesh: Mesh<'a>,
    pub regions: &'a Regions,
    pub region: usize,
    pub field: &'a AxisField,
    pub domain: &'a Bounds,
    pub spacing: f32,
    /// The sine and cosine of the lines' angle.
    pub turn: (f32, f32),
}

/// Why a line ends.
#[derive(PartialEq)]
enum End {
    Border,
    Crowded,
    /// It has come round to its start.
    Closed,
}

impl Tracer<'_> {
    pub fn lines(&self, budget: &Budget) -> Option<Vec<TracedLine>> {
        let (mut lines, mut taken) = (Vec::new(), Neighbours::new(self.spacing));
        // Lines spread from the first start. The others serve for what they cannot reach.
        let (mut starts, mut area) = (Vec::new(), f32::MAX);
        let (faces, apart) = (self.regions.faces_of(self.region), 6.0 * self.spacing);
        self.domain
            .for_each_piece(self.mesh, faces, apart, |face, centre, normal| {
                area += normal.length();
                if area > apart * apart && self.domain.contains(centre) {
                    starts.push(self.point(face, centre));
                    area = 0.0;
                }
            });
        let mut done = 0;
        for start in starts {
            lines.extend(self.line_through(start, Vec3A::ZERO, 0, &mut taken));
            while done < lines.len() {
                let (points, number) =
                    (std::mem::take(&mut lines[done].points), lines[done].number);
                budget.spend(points.len())?;
                for pair in points.windows(2).step_by(SEED_STRIDE) {
                    let along = (pair[1].position - pair[0].position).normalize_or_zero();
                    let left = pair[0].normal.cross(along);
                    for side in [1, -1] {
                        // Most places are plainly taken, which is quicker to see than to walk there.
                        let position = pair[0].position + left * (side as f32 * self.spacing);
                        let guess = TracedPoint {
                            position,
                            ..pair[0]
                        };
                        if taken.any_within(&guess, STOP_ROOM * self.spacing, |_| true) {
                            continue;
                        }
                        // Walking to the left of a line, its start is on the left.
                        let (seed, is_whole) =
                            self.walk(&pair[0], along * -side as f32, self.spacing);
                        if is_whole {
                            lines.extend(self.line_through(seed, left, number + side, &mut taken));
                        }
                    }
                }
                lines[done].points = points;
                done += 1;
            }
        }
        (lines.par_iter_mut()).for_each(|line| self.measure_room(&mut line.points, &taken));
        Some(lines)
    }

    /// Lines draw together until one ends, and part until another starts between them. A stroke
    /// that knows its room can make up for that by its width.
    fn measure_room(&self, points: &mut [TracedPoint], taken: &Neighbours) {
        let rooms = (0..points.len()).step_by(ROOM_STRIDE).map(|index| {
            let along = points[(index + 1).min(points.len() - 1)].position
                - points[index.saturating_sub(1)].position;
            let gaps = taken.gaps_beside(&points[index], along, self.spacing);
            // A side with no line on it is a border.
            let [left, right] = gaps.map(|gap| gap.unwrap_or(1.0));
            left.midpoint(right)
        });
        let rooms: Vec<f32> = rooms.collect();
        for (index, point) in points.iter_mut().enumerate() {
            let before = index / ROOM_STRIDE;
            let share = (index % ROOM_STRIDE) as f32 / ROOM_STRIDE as f32;
            let after = rooms.get(before + 1).unwrap_or(&rooms[before]);
            point.room = rooms[before] + (after - rooms[before]) * share;
        }
    }

    #[inline]
    fn point(&self, face: u32, position: Vec3A) -> TracedPoint {
        TracedPoint {
            position,
            normal: self.mesh.smooth_normal(face),
            face,
            rank: 0,
            room: 1.0,
        }
    }

    /// The unit normal of the plane that the line lies in at `position`, on the side of `left`.
    #[inline]
    fn plane_at(&self, position: Vec3A, normal: Vec3A, left: Vec3A) -> Option<Vec3A> {
        let axis = self.field.at(position);
        let across = across_lines(axis, normal, self.turn);
        (axis.cross(normal).length_squared() > LEAST_TILT * LEAST_TILT)
            .then(|| across.normalize() * 1.0_f32.copysign(across.dot(left)))
    }

    fn line_through(
        &self,
        seed: TracedPoint,
        left: Vec3A,
        number: i32,
        taken: &mut Neighbours,
    ) -> Option<TracedLine> {
        if taken.any_within(&seed, SEED_ROOM * self.spacing, |_| true) {
            return None;
        }
        let (left, first) = (
            self.plane_at(seed.position, seed.normal, left)?,
            taken.len(),
        );
        taken.add(&seed);
        let (mut points, mut ahead) = (vec![seed], vec![seed]);
        let mut ends = [self.extend(&mut ahead, left, first, taken), End::Closed];
        if ends[0] != End::Closed {
            ends[1] = self.extend(&mut points, -left, first, taken);
        }
        points.reverse();
        points.extend(&ahead[1..]);
        if points.len()
            < if ends.contains(&End::Crowded) {
                LEAST_POINTS
            } else {
                2
            }
        {
            taken.truncate(first);
            return None;
        }
        Some(TracedLine { points, number })
    }

    /// Carries on from a seed, which is point number `first` of those `taken`.
    fn extend(
        &self,
        points: &mut Vec<TracedPoint>,
        mut left: Vec3A,
        first: usize,
        taken: &mut Neighbours,
    ) -> End {
        let (step, seed, is_first_half) =
            (STEP * self.spacing, points[0], taken.len() == first + 1);
        loop {
            let from = points[points.len() - 1];
            // The field is read half a step on, so that a ring closes and does not spiral.
            let half_way =
                from.position + left.cross(from.normal).normalize_or_zero() * (step / 2.0);
            match self.plane_at(half_way, from.normal, left) {
                Some(next) if next.dot(left) > LEAST_TURN_COSINE => left = next,
                _ => return End::Crowded,
            }
            let (to, is_whole) = self.walk(&from, left, step);
            let (count, is_young) = (taken.len(), points.len() <= OWN_STEPS);
            let to_seed = seed.position - to.position;
            if is_first_half
                && points.len() > 2 * OWN_STEPS
                && to_seed.length() < 1.1 * step
                && to_seed.dot(left).abs() < 0.1 * self.spacing
            {
                taken.add(&to);
                let is_short_of_it = to_seed.dot(to.position - from.position) > 0.0;
                points.extend(is_short_of_it.then_some(to).into_iter().chain([seed]));
                return End::Closed;
            }
            let is_other =
                |number: usize| number < first || number + OWN_STEPS < count && !is_young;
            if taken.any_within(&to, STOP_ROOM * self.spacing, is_other) {
                return End::Crowded;
            }
            if to.position.distance_squared(from.position) > 1e-4 * step * step {
                taken.add(&to);
                points.push(to);
            } else {
                return End::Border;
            }
            if !is_whole || !self.domain.contains(to.position) {
                return End::Border;
            }
        }
    }

    /// Goes `length` over the mesh, in the plane whose normal is on the `left`. It also says
    /// whether it got that far before the region ended.
    #[inline]
    fn walk(&self, from: &TracedPoint, left: Vec3A, mut length: f32) -> (TracedPoint, bool) {
        let (mut face, mut position) = (from.face, from.position);
        for _ in 0..MOST_FACES_A_STEP {
            let corners = self.mesh.corners(face);
            let sides = corners.map(|corner| (corner - from.position).dot(left));
            // Corners go anticlockwise, so the edge ahead runs from the right to the left.
            let Some(edge) = (0..3).find(|&k| sides[k] < 0.0 && sides[(k + 1) % 3] >= 0.0) else {
                break;
            };
            let next = (edge + 1) % 3;
            let exit = corners[edge].lerp(corners[next], sides[edge] / (sides[edge] - sides[next]));
            let distance = position.distance(exit);
            if distance > length {
                return (
                    self.point(face, position.lerp(exit, length / distance)),
                    true,
                );
            }
            (position, length) = (exit, length - distance);
            match self.mesh.smooth_twin(face, edge).map(|twin| twin.face()) {
                Some(next) if self.regions.of_face[next.index()] == self.region as u32 => {
                    face = next.0
                }
                _ => break,
            }
        }
        (self.point(face, position), false)
    }
}
