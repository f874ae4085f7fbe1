//! The way back from a curve's points to the view edges that they came from.

use drypoint_viewmap::{DirectedEdge, Place, ViewEdgeId};

use crate::point::Point;
use crate::scaled_map::ScaledMap;

/// The view edges that a curve was chained from. A site is a distance along them, in style units;
/// on a closed chain it may run on into the next lap.
pub(crate) struct EdgeChain {
    pub walks: Vec<DirectedEdge>,
    /// The site where each walk starts, and then that where the last ends.
    bounds: Vec<f32>,
    closed: bool,
}

/// Style units within which a site is at a junction.
const AT_JUNCTION: f32 = 0.01;

impl EdgeChain {
    /// The chain along one or more `walks`, and a point for each of their corners.
    pub fn new(walks: Vec<DirectedEdge>, scaled: &ScaledMap) -> (Self, Vec<Point>) {
        let map = scaled.map;
        let (mut bounds, mut points) = (vec![0.0], Vec::new());
        for &walk in &walks {
            let (site, first_arc) = (bounds[bounds.len() - 1], map.point(map.start(walk)).arc);
            points.pop();
            points.extend(map.walk(walk).map(|id| {
                let point = map.point(id);
                Point::new(
                    scaled.to_units(point.pixel),
                    site + (point.arc - first_arc).abs() as f32 / scaled.scale,
                )
            }));
            bounds.push(site + scaled.length(walk.edge));
        }
        let closed = map.tail(walks[0]) == map.head(walks[walks.len() - 1]);
        if closed {
            let last = points.len() - 1;
            points[last].position = points[0].position;
        }
        (
            Self {
                walks,
                bounds,
                closed,
            },
            points,
        )
    }

    pub fn length(&self) -> f32 {
        self.bounds[self.walks.len()]
    }

    /// The index of a walk, and the distance along it. At a junction, `onward` picks the later walk.
    fn locate(&self, site: f32, onward: bool) -> (usize, f32) {
        let nudge = if onward { AT_JUNCTION } else { -AT_JUNCTION };
        let past_the_end = self.closed && site + nudge > self.length();
        let nudged = if past_the_end {
            (site + nudge) % self.length()
        } else {
            site + nudge
        };
        let index = self.bounds[1..self.walks.len()].partition_point(|&bound| bound <= nudged);
        (index, (nudged - nudge - self.bounds[index]).max(0.0))
    }

    /// A point at a junction belongs to the edge that follows it, unless it is the curve's last.
    fn locate_all(&self, points: &[Point]) -> impl Iterator<Item = (usize, f32)> {
        points
            .iter()
            .enumerate()
            .map(|(i, point)| self.locate(point.site, i + 1 < points.len()))
    }

    pub fn edges_at(&self, points: &[Point]) -> impl Iterator<Item = ViewEdgeId> {
        self.locate_all(points)
            .map(|(index, _)| self.walks[index].edge)
    }

    fn place_on(&self, (index, along): (usize, f32), scaled: &ScaledMap) -> Place {
        let (walk, along) = (self.walks[index], f64::from(along * scaled.scale));
        scaled.map.place_at(
            walk.edge,
            if walk.reversed {
                scaled.map.edge(walk.edge).length - along
            } else {
                along
            },
        )
    }

    pub fn place(&self, site: f32, scaled: &ScaledMap) -> Place {
        self.place_on(self.locate(site, true), scaled)
    }

    pub fn places(&self, points: &[Point], scaled: &ScaledMap) -> impl Iterator<Item = Place> {
        self.locate_all(points)
            .map(move |location| self.place_on(location, scaled))
    }

    /// For each point that lies at the end of a view edge, the walk that leaves that vertex.
    pub fn junctions(&self, points: &[Point]) -> impl Iterator<Item = Option<DirectedEdge>> {
        self.locate_all(points).map(|(index, along)| {
            let rest = self.bounds[index + 1] - self.bounds[index] - along;
            let leaving = (along < AT_JUNCTION).then_some(self.walks[index]);
            leaving.or((rest < AT_JUNCTION).then_some(self.walks[index].reverse()))
        })
    }

    /// The edges between the first and the last of `points`, each with its share of their length.
    pub fn shares(&self, points: &[Point]) -> Vec<(ViewEdgeId, f64)> {
        let [a, b] = [points[0].site, points[points.len() - 1].site];
        let (from, to) = (a.min(b), a.max(b));
        let (mut index, mut along) = self.locate(from, true);
        let (mut shares, mut left) = (Vec::new(), to - from);
        loop {
            let length = (self.bounds[index + 1] - self.bounds[index] - along)
                .min(left)
                .max(1e-6);
            shares.push((self.walks[index].edge, f64::from(length)));
            (index, along, left) = ((index + 1) % self.walks.len(), 0.0, left - length);
            if left <= AT_JUNCTION
                || (index == 0 && !self.closed)
                || shares.len() > self.walks.len()
            {
                break;
            }
        }
        let total: f64 = shares.iter().map(|share| share.1).sum();
        shares.iter_mut().for_each(|share| share.1 /= total);
        shares
    }

    /// The edge that `points` run along for longest.
    pub fn main_edge(&self, points: &[Point]) -> ViewEdgeId {
        let longest = self
            .shares(points)
            .into_iter()
            .max_by(|a, b| a.1.total_cmp(&b.1));
        longest.map_or(self.walks[0].edge, |share| share.0)
    }
}
