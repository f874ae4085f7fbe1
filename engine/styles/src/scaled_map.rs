//! The view map as a style sees it: in style units.

use std::sync::OnceLock;

use drypoint_cache::{FaceId, HalfEdge, InstanceId, LineKinds};
use drypoint_lines::{material_index, place_name, position_at_rest, surface_color};
use drypoint_tone::{Lighting, Sample, Sampling, Tone};
use drypoint_viewmap::{Place, ViewEdgeId, ViewMap};
use glam::{DVec2, DVec3, Vec2};

pub(crate) struct ScaledMap<'a> {
    pub map: &'a ViewMap,
    /// Pixels to one style unit.
    pub scale: f32,
    /// The picture's size in style units.
    pub page: Vec2,
    /// What noise is laid out from, in the file's coordinates.
    pub origin: DVec3,
    pub lighting: Lighting,
    sampling: Sampling,
    extent: OnceLock<Extent>,
    tone: OnceLock<Tone>,
}

/// Where a point of a curve began.
#[derive(Clone, Copy)]
pub(crate) enum Location {
    Line(Place),
    Surface(Sample),
}

/// How far the visible lines reach.
pub(crate) struct Extent {
    /// In style units.
    pub corners: [Vec2; 2],
    pub depths: [f64; 2],
}

impl<'a> ScaledMap<'a> {
    pub fn new(map: &'a ViewMap, scale: f32, lighting: Lighting, sampling: Sampling) -> Self {
        let (model, [low, high]) = (map.model(), map.model().subject);
        Self {
            // A posed model's middle moves.
            origin: if model.pose.is_some() {
                DVec3::ZERO
            } else {
                low.midpoint(high)
            },
            lighting: Lighting {
                softness: lighting.softness * scale,
                ..lighting
            },
            sampling,
            tone: OnceLock::new(),
            map,
            scale,
            page: map.view().size.as_vec2() / scale,
            extent: OnceLock::new(),
        }
    }

    /// The lit surface, which is sampled when a style first asks about it. That uses all threads,
    /// so it must not first be asked for within [`Context::for_each`](crate::context::Context::for_each).
    pub fn tone(&self) -> &Tone {
        self.tone.get_or_init(|| {
            Tone::new(
                self.map.model(),
                self.map.view(),
                &self.lighting,
                &self.sampling,
            )
        })
    }

    /// A wire lies on no face, and is given its part's first.
    #[inline]
    pub fn sample(&self, location: Location) -> Sample {
        match location {
            Location::Surface(sample) => sample,
            Location::Line(place) => Sample {
                pixel: self.map.pixel(place).as_vec2(),
                depth: self.map.depth(place),
                instance: self.instance(location),
                face: self.map.face(place).unwrap_or(FaceId(0)),
            },
        }
    }

    #[inline]
    pub fn instance(&self, location: Location) -> InstanceId {
        match location {
            Location::Line(place) => self.map.edge(self.map.edge_of(place)).instance,
            Location::Surface(sample) => sample.instance,
        }
    }

    #[inline]
    pub fn depth(&self, location: Location) -> f64 {
        match location {
            Location::Line(place) => self.map.depth(place),
            Location::Surface(sample) => sample.depth,
        }
    }

    /// In the file's coordinates.
    #[inline]
    pub fn position(&self, location: Location) -> DVec3 {
        match location {
            Location::Line(place) => self.map.position(place),
            Location::Surface(sample) => {
                self.map.view().unproject(sample.pixel.into(), sample.depth)
            }
        }
    }

    /// Where it was in the model at rest, so that what follows from this moves with the surface.
    #[inline]
    pub fn position_at_rest(&self, location: Location) -> DVec3 {
        let face = match location {
            Location::Line(place) => self.map.face(place),
            Location::Surface(sample) => Some(sample.face),
        };
        let (model, position) = (self.map.model(), self.position(location));
        position_at_rest(model, self.instance(location), face, position)
    }

    /// See [`place_name`].
    pub fn place_name(&self, place: Place) -> u32 {
        let edge = self.map.edge(self.map.edge_of(place));
        let half_edge = self
            .map
            .face(place)
            .map_or(HalfEdge::NONE, |face| HalfEdge::new(face, 0));
        let slides = edge.smooth || edge.kinds.intersects(LineKinds::CURVATURE);
        place_name(edge.instance, half_edge, slides)
    }

    /// The unit normals on a line's two sides, in the file's coordinates.
    pub fn normals(&self, location: Location) -> [DVec3; 2] {
        match location {
            Location::Line(place) => self.map.normals(place),
            Location::Surface(sample) => {
                [self.map.view().rotation.transpose() * self.tone().normal(&sample).as_dvec3(); 2]
            }
        }
    }

    pub fn material_index(&self, location: Location) -> Option<usize> {
        match location {
            Location::Line(place) => self.map.material_index(place),
            Location::Surface(at) => material_index(self.tone().model(), at.instance, at.face),
        }
    }

    pub fn color(&self, location: Location) -> Option<[f32; 4]> {
        match location {
            Location::Line(place) => self.map.color(place),
            Location::Surface(at) => {
                let (view, face) = (self.map.view(), (at.instance, at.face));
                surface_color(
                    self.tone().model(),
                    view,
                    face,
                    view.lift(at.pixel.into(), at.depth),
                )
            }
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
