//! Tessellates one face.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::chart::Chart;
use super::outline::{Ring, Tracer};
use super::polyline::{Polyline, Refinement, Segment};
use super::seams::Seamer;
use super::spacing::Tolerance;
use super::triangulate::{Patch, Point, Triangulator};
use crate::brep::{Brep, Coedge, Face};
use crate::geometry::{Shape, Surface};

/// A segment that crosses more steps of a face's grid than this is divided.
const LONGEST_SEGMENT: f64 = 2.2;
/// How many other axes are tried for a sphere.
const SPHERE_AXES: u32 = 40;

pub struct Meshed {
    pub patch: Patch,
    /// Of the true face.
    pub area: f64,
    /// Its loops have it on their right. The file is wrong about them, or about its normal.
    pub is_reversed: bool,
}

pub enum Outcome {
    Done(Meshed),
    /// Its edges are too coarse for it.
    Needs(Vec<Refinement>),
    Failed(&'static str),
}

pub struct Mesher<'a> {
    pub brep: &'a Brep,
    pub polylines: &'a [Polyline],
    pub tolerance: Tolerance,
    /// Otherwise the edges must do as they are.
    pub may_refine: bool,
}

impl Mesher<'_> {
    pub fn mesh(&self, face: &Face) -> Outcome {
        let outcome = match face.surface.shape {
            Shape::Sphere(frame, radius) => {
                let loops = self.brep.loops_without_seams(face);
                let frame = self.frame_clear_of(&loops, frame);
                self.mesh_on(&Surface::new(Shape::Sphere(frame, radius)), &loops)
            }
            _ => self
                .mesh_on(&face.surface, &face.loops)
                .or_else(|_| self.mesh_on(&face.surface, &self.brep.loops_without_seams(face))),
        };
        outcome.unwrap_or_else(Outcome::Failed)
    }

    /// Any axis serves a sphere. This one keeps the poles farthest from the edges.
    fn frame_clear_of(&self, loops: &[Vec<Coedge>], own: DAffine3) -> DAffine3 {
        let polylines = loops
            .iter()
            .flatten()
            .map(|coedge| &self.polylines[coedge.edge as usize]);
        let points = polylines.flat_map(|polyline| &polyline.points);
        let directions: Vec<_> = points
            .map(|p| (p - own.translation).normalize_or_zero())
            .collect();
        let spiral = (0..SPHERE_AXES).map(|step| {
            let height = (f64::from(step) + 0.5) / f64::from(SPHERE_AXES);
            let around = DVec2::from_angle(f64::from(step) * PI * (3.0 - 5f64.sqrt()));
            (around * (1.0 - height * height).sqrt()).extend(height)
        });
        let nearness = |axis: DVec3| {
            let cosines = directions.iter().map(|direction| direction.dot(axis).abs());
            (cosines.fold(0.0, f64::max), axis)
        };
        let axes = [DVec3::Z, DVec3::X, DVec3::Y].into_iter().chain(spiral);
        let rated = axes.map(|axis| nearness(own.transform_vector3(axis)));
        let z = rated
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(DVec3::Z, |best| best.1);
        let (x, y) = z.any_orthonormal_pair();
        DAffine3::from_mat3_translation(DMat3::from_cols(x, y, z), own.translation)
    }

    fn mesh_on(&self, surface: &Surface, loops: &[Vec<Coedge>]) -> Result<Outcome, &'static str> {
        let tracer = Tracer {
            brep: self.brep,
            polylines: self.polylines,
            surface,
        };
        let outline = tracer.trace(loops);
        if self.may_refine && !outline.refinements.is_empty() {
            return Ok(Outcome::Needs(outline.refinements));
        }
        if outline.rings.is_empty() && !surface.is_closed() {
            return Err("it has no boundary");
        }
        let mut corners = outline.rings.iter().flat_map(|ring| &ring.corners);
        if !corners.all(|corner| corner.uv.is_finite() && corner.position.is_finite()) {
            return Err("its boundary does not lie on its surface");
        }
        let mut seamer = Seamer::new(surface, self.tolerance);
        let rings = seamer.cut_open(outline.rings)?;
        let boxes = rings.iter().map(Ring::bounds);
        let [low, high] = boxes
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
            .unwrap_or_default();
        let chart = Chart::new(surface, [low, high], self.tolerance);
        // A plane or a cone is straight from any edge to another, and has no grid to keep up with.
        if self.may_refine && !matches!(surface.shape, Shape::Plane(_) | Shape::Cone(..)) {
            let needs = too_long(&rings, &chart);
            if !needs.is_empty() {
                return Ok(Outcome::Needs(needs));
            }
        }
        let triangulator =
            Triangulator::new(surface, &chart, &rings, high - low, seamer.inner_count)?;
        let crossings = triangulator.crossings();
        if crosses_seam(&crossings, loops) {
            return Err("a hole lies across its seam");
        }
        if self.may_refine {
            let needs: Vec<_> = crossings
                .into_iter()
                .filter_map(|pair| self.uncross(surface, pair))
                .collect();
            if !needs.is_empty() {
                return Ok(Outcome::Needs(needs));
            }
        }
        let patch = triangulator.finish()?;
        if !patch.points.iter().all(|point| point.position.is_finite()) {
            return Err("its surface is not defined all over it");
        }
        if patch.triangles.is_empty() && spanned_area(&rings) > chart.tolerance.powi(2) {
            return Err("its boundary does not lie on its surface");
        }
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| &patch.points[corner as usize]);
        let area: f64 = patch
            .triangles
            .iter()
            .map(|triangle| curved_area(corners(triangle)))
            .sum();
        let is_reversed = rings.last().is_some_and(|outer| outer.area() < 0.0);
        let rim_area = if is_reversed {
            -outline.rim_area
        } else {
            outline.rim_area
        };
        Ok(Outcome::Done(Meshed {
            patch,
            area: (area + rim_area).max(0.0),
            is_reversed,
        }))
    }

    /// Edges that come close may cross once they are cut into chords. Shorter chords part them.
    fn uncross(&self, surface: &Surface, pair: [Option<Segment>; 2]) -> Option<Refinement> {
        let length =
            |segment: &Segment| self.polylines[segment.edge as usize].length_of(segment.index);
        let can_move = |segment: &Segment| {
            let bulge = self.polylines[segment.edge as usize].bulges[segment.index as usize];
            let is_curved = !surface.is_plane() || bulge.length() > 1e-3 * length(segment);
            is_curved && length(segment) > 0.1 * self.tolerance.chord
        };
        let movable = pair.into_iter().flatten().filter(can_move);
        let longer = movable.max_by(|a, b| length(a).total_cmp(&length(b)))?;
        Some(Refinement::Divide(longer, 2))
    }
}

/// Whether one loop crosses the seam of another. The face is then better off with a seam of our own.
fn crosses_seam(crossings: &[[Option<Segment>; 2]], loops: &[Vec<Coedge>]) -> bool {
    if crossings.is_empty() {
        return false;
    }
    let mut loops_of = FxHashMap::<u32, Vec<usize>>::default();
    for (index, coedges) in loops.iter().enumerate() {
        coedges
            .iter()
            .for_each(|coedge| loops_of.entry(coedge.edge).or_default().push(index));
    }
    crossings.iter().any(
        |pair| match pair.map(|segment| segment.map(|s| &loops_of[&s.edge])) {
            [Some(a), Some(b)] => {
                a[0] != b[0]
                    && [a, b]
                        .iter()
                        .any(|uses| uses.len() == 2 && uses[0] == uses[1])
            }
            _ => false,
        },
    )
}

fn too_long(rings: &[Ring], chart: &Chart) -> Vec<Refinement> {
    let sides = rings.iter().flat_map(Ring::sides);
    let needs = sides.filter_map(|[from, to]| {
        let steps = (chart.place(to.uv) - chart.place(from.uv))
            .abs()
            .max_element();
        let is_long =
            steps > LONGEST_SEGMENT && from.position.distance(to.position) > chart.tolerance;
        Some(Refinement::Divide(
            from.onward.filter(|_| is_long)?,
            (0.8 * steps).round() as usize,
        ))
    });
    needs.collect()
}

/// The area that some rings would enclose if they were flat.
fn spanned_area(rings: &[Ring]) -> f64 {
    let origin = rings[0].corners[0].position;
    let sides = rings.iter().flat_map(Ring::sides);
    let crosses = sides.map(|[a, b]| (a.position - origin).cross(b.position - origin));
    0.5 * crosses.sum::<DVec3>().length()
}

/// The area of the surface over a triangle. Cutting it in four, at middles that are lifted as the
/// normals say, takes away three quarters of the error, from which the rest follows (Richardson).
fn curved_area(corners: [&Point; 3]) -> f64 {
    let normal = corners
        .iter()
        .map(|point| point.normal)
        .sum::<DVec3>()
        .normalize_or_zero();
    let middle = |from: &Point, to: &Point| {
        let lift = (to.normal - from.normal).dot(to.position - from.position) / 8.0;
        let normal = (from.normal + to.normal).normalize_or_zero();
        (from.position.midpoint(to.position) + normal * lift, normal)
    };
    let [ab, bc, ca] = [0, 1, 2].map(|k| middle(corners[k], corners[(k + 1) % 3]));
    let [a, b, c] = corners.map(|point| (point.position, point.normal));
    // Seen along the normal, so that a tilted sliver counts only for what it covers.
    let area = |[a, b, c]: [(DVec3, DVec3); 3]| {
        0.5 * (b.0 - a.0)
            .cross(c.0 - a.0)
            .dot((a.1 + b.1 + c.1).normalize_or(normal))
    };
    let quarters: f64 = [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        .map(area)
        .iter()
        .sum();
    (4.0 * quarters - area([a, b, c])) / 3.0
}
