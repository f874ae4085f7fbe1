//! Tells the walls of a room, modelled as open sheets, from a solid that lacks a face.
//!
//! Either gives a closed rim. Exporters often leave out a wall's hidden top and bottom, but a wall is
//! thin for its height, and a room is not.

use drypoint_cache::{Geometry, HalfEdge, LineKind};
use drypoint_geometry::Sets;
use glam::DVec3;

use crate::lines::segments;

/// A shell is open if its borders are this share as long as the rim of its cut.
const LEAST_BORDER: f64 = 0.25;
/// What an open shell encloses is empty if it is wider than this share of the shell's height.
const WIDEST_WALL: f64 = 0.3;

#[derive(Default)]
pub struct Sheets {
    /// For each face. Empty if no shell is open.
    shell_of: Vec<u32>,
    shells: Vec<Shell>,
}

#[derive(Clone)]
struct Shell {
    border: f64,
    bounds: [DVec3; 2],
}

impl Sheets {
    pub fn of(geometry: &Geometry) -> Self {
        let points = &geometry.lines.points;
        let borders = segments(&geometry.lines).filter(|(line, first)| {
            let edge = points[*first].edge;
            // A scan is of a solid, whatever the scanner missed.
            line.kinds.contains(LineKind::Border)
                && edge != HalfEdge::NONE
                && geometry.faces[edge.face().index()].is_faceted()
        });
        let borders: Vec<usize> = borders.map(|(_, first)| first).collect();
        if borders.is_empty() {
            return Self::default();
        }
        let mut sets = Sets::new(geometry.faces.len());
        for (face, twins) in (0..).zip(geometry.twins.iter()) {
            for twin in twins.iter().filter(|&&twin| twin != HalfEdge::NONE) {
                sets.join(face, twin.face().0);
            }
        }
        let (shell_of, count) = sets.labels();
        let closed = Shell {
            border: 0.0,
            bounds: [DVec3::INFINITY, DVec3::NEG_INFINITY],
        };
        let mut shells = vec![closed; count];
        for (face, &shell) in geometry.faces.iter().zip(&shell_of) {
            let [low, high] = &mut shells[shell as usize].bounds;
            for corner in face.corners {
                let at = geometry.vertices[corner as usize].position.as_dvec3();
                (*low, *high) = (low.min(at), high.max(at));
            }
        }
        for first in borders {
            let length = points[first].position.distance(points[first + 1].position);
            shells[shell_of[points[first].edge.face().index()] as usize].border +=
                f64::from(length);
        }
        Self { shell_of, shells }
    }

    /// Whether a rim of this `length`, which encloses this `area` and runs across `face`, is the edge
    /// of a sheet with nothing within it.
    pub fn is_empty_within(&self, face: u32, normal: DVec3, area: f64, length: f64) -> bool {
        self.shell_of.get(face as usize).is_some_and(|&shell| {
            let Shell { border, bounds } = &self.shells[shell as usize];
            let height = (bounds[1] - bounds[0]).dot(normal.abs());
            *border > LEAST_BORDER * length && 2.0 * area / length > WIDEST_WALL * height
        })
    }
}
