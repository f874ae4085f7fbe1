//! Marks creases, borders and material boundaries.

use drypoint_cache::LineKind;

use crate::junctions::{Sheets, sheets};
use crate::mesh::face_of;
use crate::surface::{Marked, Surface};
use crate::{Finding, Findings, Params};

/// Degrees between face normals.
const DEFAULT_ANGLE: f32 = 30.0;

pub fn mark(surface: &mut Surface, params: &Params, findings: &mut Findings) {
    // The margin keeps rounding from picking some edges of a prism that turns by just this angle.
    let limit = (params.crease_angle.unwrap_or(DEFAULT_ANGLE) + 0.05)
        .min(180.0)
        .to_radians()
        .cos();
    let creases = surface.select_edges(|half| surface.cos_bend(half) < limit);
    findings.add(Finding::CreaseEdges, creases.len());
    for half in creases {
        surface.make_sharp(half);
        surface.mark(half, LineKind::Crease);
    }
    for index in 0..surface.borders.len() {
        surface.mark(surface.borders[index], LineKind::Border);
    }
    for junction in &surface.junctions {
        let kind = match sheets(&surface.mesh, junction) {
            Sheets::One => LineKind::Border,
            Sheets::Two(cos_bend) if cos_bend >= limit => continue,
            _ => LineKind::Crease,
        };
        let half = junction[0];
        let alike = |&other: &u32| {
            surface
                .normal(face_of(half))
                .dot(surface.normal(face_of(other)))
                .abs()
                .to_bits()
        };
        let other = junction[1..]
            .iter()
            .copied()
            .min_by_key(alike)
            .unwrap_or(half);
        surface.marked.push(Marked {
            half,
            other,
            kinds: kind.into(),
        });
    }
    if !surface.mesh.raw.face_materials.is_empty() {
        let material = |half| surface.mesh.material(face_of(half));
        for half in surface.select_edges(|half| material(half) != material(surface.twin(half))) {
            surface.mark(half, LineKind::Material);
        }
    }
}
