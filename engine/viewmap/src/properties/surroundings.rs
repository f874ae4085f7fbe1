//! What lies in front of a line and behind it, found by rays.

use std::sync::OnceLock;

use drypoint_cache::InstanceId;

use super::unions::sorted_set;
use crate::depth_steps::{Probes, open_side};
use crate::occlusion::Hit;
use crate::{Place, PointId, ViewEdgeId, ViewMap};

/// In pixels. What lies behind a shorter edge is looked for only at its middle.
const SHORT_EDGE: f64 = 6.0;

/// A value for each edge, worked out when it is first asked for.
pub(super) struct ByEdge<T>(OnceLock<Box<[OnceLock<T>]>>);

impl<T> Default for ByEdge<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> ByEdge<T> {
    fn get(&self, map: &ViewMap, edge: ViewEdgeId, find: impl FnOnce() -> T) -> &T {
        let cells = self
            .0
            .get_or_init(|| map.edge_ids().map(|_| OnceLock::new()).collect());
        cells[edge.index()].get_or_init(find)
    }
}

impl ViewMap {
    /// Whether the model meets the paper along this edge, round a hole or round the outside.
    pub fn is_outer_contour(&self, edge: ViewEdgeId) -> bool {
        self.paper_sides(edge) != [false; 2]
    }

    /// Whether there is bare paper to the left of an edge, and to its right, as the page is seen.
    pub fn paper_sides(&self, edge: ViewEdgeId) -> [bool; 2] {
        if !self.edge(edge).is_visible() {
            return [false; 2];
        }
        let middle = self.beside_middle(edge).map(|hit| hit.is_none());
        if middle == [false; 2] || !self.edge(edge).smooth {
            return middle;
        }
        // An inner contour may pass so near the outline that a ray beside it reaches the paper.
        let meets_paper =
            |share| (self.finder.beside(&self.probes_along(edge, share))).contains(&None);
        let confirm = || [0.2, 0.8].into_iter().any(meets_paper);
        let is_confirmed = *self.lazy.confirmed_outlines.get(self, edge, confirm);
        middle.map(|is_bare| is_bare && is_confirmed)
    }

    /// What is seen to the left and to the right of a visible edge's middle.
    fn beside_middle(&self, edge: ViewEdgeId) -> [Option<Hit>; 2] {
        let find = || self.finder.beside(&self.probes_along(edge, 0.5));
        *self.lazy.beside.get(self, edge, find)
    }

    fn behind_middle(&self, id: ViewEdgeId) -> Option<Hit> {
        match self.edge(id).is_visible() {
            true => open_side(self.beside_middle(id), self.edge(id).smooth),
            false => self.behind(id, self.probes_along(id, 0.5)),
        }
    }

    /// The part that passes behind this edge. Only an edge at which a surface ends has one.
    pub fn occludee(&self, edge: ViewEdgeId) -> Option<InstanceId> {
        if !self.is_rim(edge) {
            return None;
        }
        let find = || Some(self.behind_middle(edge)?.instance);
        *self.lazy.occludees.get(self, edge, find)
    }

    /// The parts that hide an edge, in order of index: none for a visible one.
    pub fn occluders(&self, edge: ViewEdgeId) -> &[InstanceId] {
        if self.edge(edge).is_visible() {
            return &[];
        }
        self.lazy.occluders.get(self, edge, || {
            let Probes {
                pixels: [left, right],
                depth,
            } = self.probes_along(edge, 0.5);
            let before = depth - self.finder.scene.touching(depth);
            let hits =
                self.finder
                    .occluders
                    .hits_before(&self.finder.scene, left.midpoint(right), before);
            sorted_set(hits.iter().map(|hit| hit.instance))
        })
    }

    /// The distance along the line of sight to the surface that passes behind a place, in the
    /// file's units: infinite against the paper, and 0 where no surface ends.
    pub fn depth_discontinuity(&self, place: Place) -> f64 {
        let id = self.edge_of(place);
        if !self.is_rim(id) {
            return 0.0;
        }
        let points = &self.edge(id).points;
        let gap = |hit: Option<Hit>, probes: Probes| {
            hit.map_or(f64::INFINITY, |hit| (hit.depth - probes.depth).max(0.0))
        };
        let gaps = self.lazy.depth_gaps.get(self, id, || {
            if self.edge(id).length < SHORT_EDGE {
                return vec![gap(self.behind_middle(id), self.probes_along(id, 0.5)); points.len()];
            }
            let probes = points.clone().map(|point| self.probes_at(id, point));
            probes.map(|own| gap(self.behind(id, own), own)).collect()
        });
        let [from, to] = self.around(place).map(|k| gaps[k - points.start as usize]);
        match (from + to).is_finite() {
            true => from + (to - from) * f64::from(place.t),
            false if place.t < 0.5 => from,
            false => to,
        }
    }

    fn probes_at(&self, id: ViewEdgeId, point: u32) -> Probes {
        // A little way in, since at a junction another line's surfaces are as near as its own.
        let is_last = point + 1 == self.edge(id).points.end;
        let segment = (point - u32::from(is_last)) as usize;
        let length = self.points()[segment + 1].arc - self.points()[segment].arc;
        let inset = (1.0 / length).min(0.5);
        self.probes(segment, if is_last { 1.0 - inset } else { inset })
    }

    /// The surface behind a line, on its open side.
    fn behind(&self, id: ViewEdgeId, probes: Probes) -> Option<Hit> {
        let (edge, finder) = (self.edge(id), &self.finder);
        match edge.is_visible() {
            true => finder.behind(&probes, edge.smooth),
            false => {
                (finder.occluders).first_hits(&finder.scene, [probes.pixels[0]], probes.depth)[0]
            }
        }
    }

    fn is_rim(&self, id: ViewEdgeId) -> bool {
        (self.finder).is_rim(&self.edge(id).nature(), &self.edge_points(id)[0].anchor)
    }

    /// At the middle of the segment that lies this `share` of the way along an edge.
    fn probes_along(&self, id: ViewEdgeId, share: f64) -> Probes {
        self.probes(
            self.place_at(id, self.edge(id).length * share)
                .point
                .index(),
            0.5,
        )
    }

    /// At `t` of the way from the point numbered `segment` to the next.
    fn probes(&self, segment: usize, t: f64) -> Probes {
        let [from, to] = [segment, segment + 1].map(|k| &self.points()[k]);
        let place = Place {
            point: PointId(segment as u32),
            t: t as f32,
        };
        let direction = match self.edge(from.edge).smooth {
            true => self.tangent(place),
            false => to.pixel - from.pixel,
        };
        let line = (&self.edge(from.edge).nature(), &from.anchor);
        (self.finder).probes(line, self.pixel(place), direction, self.depth(place))
    }
}
