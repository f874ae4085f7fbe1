//! Properties of a line as it lies on the page, and its way back into space.

use glam::{DVec2, DVec3};

use crate::{Place, ViewEdgeId, ViewMap, ViewPoint};

/// Pixels each way over which direction is taken: past the jitter of a scan, and small beside
/// anything that reads as a bend.
pub(crate) const REACH: f64 = 3.0;

impl ViewMap {
    /// The edge that a place lies on.
    pub fn edge_of(&self, place: Place) -> ViewEdgeId {
        self.point(place.point).edge
    }

    /// The indices of the points before and after a place.
    pub(crate) fn around(&self, place: Place) -> [usize; 2] {
        let k = place.point.index();
        [k, k + usize::from(place.t > 0.0)]
    }

    fn points_around(&self, place: Place) -> [&ViewPoint; 2] {
        self.around(place).map(|k| &self.graph.points[k])
    }

    pub fn pixel(&self, place: Place) -> DVec2 {
        let [from, to] = self.points_around(place);
        from.pixel.lerp(to.pixel, place.t.into())
    }

    /// Pixels from the first point of its edge.
    pub fn arc_length(&self, place: Place) -> f64 {
        let [from, to] = self.points_around(place);
        from.arc + (to.arc - from.arc) * f64::from(place.t)
    }

    /// Along the line of sight, in the file's units.
    pub fn depth(&self, place: Place) -> f64 {
        let depths = self.points_around(place).map(|point| point.depth);
        self.finder.scene.depth_between(depths, place.t.into())
    }

    /// The least and the greatest depth of the model's box, for scaling depths to 0..1.
    pub fn depth_range(&self) -> [f64; 2] {
        let [low, high] = self.model().subject;
        let middle = self.view().to_view((low + high) / 2.0).z;
        let reach = self.view().rotation.row(2).abs().dot(high - low) / 2.0;
        [middle - reach, middle + reach].map(|depth| depth.max(self.finder.scene.near))
    }

    /// In the file's coordinates.
    pub fn position(&self, place: Place) -> DVec3 {
        self.view().unproject(self.pixel(place), self.depth(place))
    }

    /// The unit direction of its edge on the page, from first point to last.
    pub fn tangent(&self, place: Place) -> DVec2 {
        let edge = self.edge_of(place);
        let reach = REACH.min(self.edge(edge).length / 4.0);
        let arc = self.arc_length(place);
        (self.pixel_at(edge, arc + reach) - self.pixel_at(edge, arc - reach)).normalize_or(DVec2::X)
    }

    /// Wraps round a loop, and stops at the ends of any other edge.
    fn pixel_at(&self, id: ViewEdgeId, arc: f64) -> DVec2 {
        let edge = self.edge(id);
        let is_loop = edge.vertices[0] == edge.vertices[1];
        self.pixel(self.place_at(
            id,
            if is_loop {
                arc.rem_euclid(edge.length)
            } else {
                arc
            },
        ))
    }
}
