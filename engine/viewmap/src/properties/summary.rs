//! One value for a whole curve: the paper's section 3.5.2.

use drypoint_cache::{InstanceId, LineKinds};

use crate::{DirectedEdge, Place, ViewEdgeId, ViewMap};

/// The values of a property along a curve. The mean and variance weigh by length on the page, so
/// they do not depend on how the curve is cut into segments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    pub first: f64,
    pub last: f64,
    pub variance: f64,
}

impl Summary {
    /// Of a function that is linear between samples, each given with its distance from the one
    /// before. `None` if there are none.
    pub fn of(samples: impl IntoIterator<Item = (f64, f64)>) -> Option<Self> {
        let mut samples = samples.into_iter();
        let (first, _) = samples.next()?;
        let (mut min, mut max, mut last) = (first, first, first);
        // Sums are taken about the first value, so that a large mean costs the variance no digits.
        let origin = if first.is_finite() { first } else { 0.0 };
        let (mut length, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for (value, step) in samples {
            if step > 0.0 {
                let (a, b) = (last - origin, value - origin);
                length += step;
                sum += step * (a + b) / 2.0;
                squares += step * (a * a + a * b + b * b) / 3.0;
            }
            (min, max, last) = (min.min(value), max.max(value), value);
        }
        let (mean, variance) = match length > 0.0 {
            true => (
                origin + sum / length,
                (squares / length - (sum / length).powi(2)).max(0.0),
            ),
            false => (first, 0.0),
        };
        Some(Self {
            mean,
            min,
            max,
            first,
            last,
            variance,
        })
    }
}

impl ViewMap {
    /// Sums up a property over the edges of a chain. `None` if there are no edges.
    pub fn summarize(
        &self,
        chain: impl IntoIterator<Item = DirectedEdge>,
        mut property: impl FnMut(Place) -> f64,
    ) -> Option<Summary> {
        let steps = chain.into_iter().flat_map(|walk| {
            let mut arc = self.point(self.start(walk)).arc;
            self.walk(walk).map(move |id| {
                let before = std::mem::replace(&mut arc, self.point(id).arc);
                (id, (arc - before).abs())
            })
        });
        Summary::of(steps.map(|(id, step)| (property(id.into()), step)))
    }

    /// The union of the edges' natures.
    pub fn all_kinds(&self, edges: impl IntoIterator<Item = ViewEdgeId>) -> LineKinds {
        let kinds = edges.into_iter().map(|id| self.edge(id).kinds);
        kinds.fold(LineKinds::default(), |all, kinds| all | kinds)
    }

    /// The union of the edges' occluders, in order of index.
    pub fn all_occluders(&self, edges: impl IntoIterator<Item = ViewEdgeId>) -> Vec<InstanceId> {
        sorted_set(
            edges
                .into_iter()
                .flat_map(|id| self.occluders(id).iter().copied()),
        )
    }

    /// The union of the edges' occludees, in order of index.
    pub fn all_occludees(&self, edges: impl IntoIterator<Item = ViewEdgeId>) -> Vec<InstanceId> {
        sorted_set(edges.into_iter().filter_map(|id| self.occludee(id)))
    }
}

pub(super) fn sorted_set(instances: impl IntoIterator<Item = InstanceId>) -> Vec<InstanceId> {
    let mut set = Vec::from_iter(instances);
    set.sort_unstable();
    set.dedup();
    set
}
