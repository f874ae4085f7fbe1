//! The view map as a style sees it: in style units.

use std::cell::OnceCell;

use drypoint_cache::LineKinds;
use drypoint_viewmap::{Place, ViewEdgeId, ViewMap};
use glam::{DVec2, Vec2};

pub(crate) struct ScaledMap<'a> {
    pub map: &'a ViewMap,
    /// Pixels to one style unit.
    pub scale: f32,
    /// The picture's size in style units.
    pub page: Vec2,
    extent: OnceCell<Extent>,
}

/// How far the visible lines reach.
pub(crate) struct Extent {
    /// In style units.
    pub corners: [Vec2; 2],
    pub depths: [f64; 2],
}

impl<'a> ScaledMap<'a> {
    pub fn new(map: &'a ViewMap, scale: f32) -> Self {
        Self {
            map,
            scale,
            page: map.view().size.as_vec2() / scale,
            extent: OnceCell::new(),
        }
    }

    pub fn edges_of(&self, lines: LineKinds) -> Vec<ViewEdgeId> {
        self.map
            .edge_ids()
            .filter(|&id| self.map.edge(id).kinds.intersects(lines))
            .collect()
    }

    pub fn to_units(&self, pixel: DVec2) -> Vec2 {
        pixel.as_vec2() / self.scale
    }

    pub fn to_pixels(&self, position: Vec2) -> DVec2 {
        (position * self.scale).as_dvec2()
    }

    pub fn length(&self, edge: ViewEdgeId) -> f32 {
        self.map.edge(edge).length as f32 / self.scale
    }

    pub fn middle(&self, edge: ViewEdgeId) -> Place {
        self.map.place_at(edge, self.map.edge(edge).length / 2.0)
    }

    /// The size of a style unit at `depth`, in the file's units.
    pub fn unit_at(&self, depth: f64) -> f64 {
        self.map.view().pixel_size(depth) * f64::from(self.scale)
    }

    /// Of the box round the model, in the file's units.
    pub fn diagonal(&self) -> f64 {
        self.map.model().size().max(f64::MIN_POSITIVE)
    }

    pub fn extent(&self) -> &Extent {
        self.extent.get_or_init(|| {
            let mut extent = Extent {
                corners: [Vec2::MAX, Vec2::MIN],
                depths: [f64::MAX, f64::MIN],
            };
            for point in self
                .map
                .points()
                .iter()
                .filter(|point| self.map.edge(point.edge).is_visible())
            {
                let (
                    position,
                    Extent {
                        corners: [low, high],
                        depths: [near, far],
                    },
                ) = (self.to_units(point.pixel), extent);
                extent = Extent {
                    corners: [low.min(position), high.max(position)],
                    depths: [near.min(point.depth), far.max(point.depth)],
                };
            }
            if extent.depths[0] > extent.depths[1] {
                extent = Extent {
                    corners: [Vec2::ZERO, self.page],
                    depths: self.map.depth_range(),
                };
            }
            extent
        })
    }

    /// From 0 at the nearest visible line to 1 at the farthest.
    pub fn relative_depth(&self, depth: f64) -> f64 {
        let [near, far] = self.extent().depths;
        // A drawing that lies in one plane has no far side, only rounding.
        ((depth - near) / (far - near).max(1e-4 * self.diagonal())).clamp(0.0, 1.0)
    }
}
