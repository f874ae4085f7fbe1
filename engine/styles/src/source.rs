//! The way back from a curve's points to where they began: on view edges, or on the surface.

use drypoint_cache::InstanceId;
use drypoint_tone::Sample;
use mlua::Either;

use crate::edge_chain::EdgeChain;
use crate::point::Point;
use crate::scaled_map::{Location, ScaledMap};

pub(crate) enum Source {
    Edges(EdgeChain),
    Surface(SurfaceMark),
}

/// A line of hatching, a dot, or any row of points of the surface. A site is an index into
/// `samples`, and may lie between two.
pub(crate) struct SurfaceMark {
    /// At least one.
    pub samples: Vec<Sample>,
    /// For each sample, the style units to the neighbouring marks. It is empty for a mere row.
    pub spacings: Vec<f32>,
}

impl SurfaceMark {
    #[inline]
    pub fn sample(&self, site: f32) -> Sample {
        let index = (site as usize).min(self.samples.len() - 1);
        match self.samples.get(index + 1) {
            Some(next) if site > index as f32 => {
                self.samples[index].lerp(next, site - index as f32)
            }
            _ => self.samples[index],
        }
    }

    pub fn spacing(&self, site: f32) -> f32 {
        let nearest = self.spacings.get((site + 0.5) as usize);
        nearest.or(self.spacings.last()).copied().unwrap_or(0.0)
    }
}

impl Source {
    pub fn edges(&self) -> Option<&EdgeChain> {
        match self {
            Self::Edges(chain) => Some(chain),
            Self::Surface(_) => None,
        }
    }

    pub fn location(&self, site: f32, scaled: &ScaledMap) -> Location {
        match self {
            Self::Edges(chain) => Location::Line(chain.place(site, scaled)),
            Self::Surface(mark) => Location::Surface(mark.sample(site)),
        }
    }

    pub fn locations(
        &self,
        points: &[Point],
        scaled: &ScaledMap,
    ) -> impl Iterator<Item = Location> {
        match self {
            Self::Edges(chain) => Either::Left(chain.places(points, scaled).map(Location::Line)),
            Self::Surface(mark) => Either::Right(
                points
                    .iter()
                    .map(|point| Location::Surface(mark.sample(point.site))),
            ),
        }
    }

    /// The one place that stands for all of `points`: the middle of their longest edge.
    pub fn main_location(&self, points: &[Point], scaled: &ScaledMap) -> Location {
        match self {
            Self::Edges(chain) => Location::Line(scaled.middle(chain.main_edge(points))),
            Self::Surface(mark) => Location::Surface(mark.sample(points[points.len() / 2].site)),
        }
    }

    /// The part that `points` mostly lie on. The ground is none.
    pub fn part(&self, points: &[Point], scaled: &ScaledMap) -> Option<InstanceId> {
        let instance = scaled.instance(self.main_location(points, scaled));
        (instance.index() < scaled.map.model().instances.len()).then_some(instance)
    }
}
