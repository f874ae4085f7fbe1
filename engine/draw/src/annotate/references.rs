//! What ties the views of a sheet together: a section's cutting line, and a detail's circle.

use drypoint_cache::Model;
use drypoint_lines::View;
use drypoint_marks::{Align, Drawing, Label, Stroke, StrokePoint};
use glam::{DVec3, Vec2};

use super::callouts::{Callout, Kind};
use super::drafting::Drafting;
use crate::Extent;

const LAYER: &str = "references";
/// In ems: where the heavy end of a cutting line starts and stops beyond the model, the length of
/// its arrow, and the room that these and the letter take.
const HEAVY_END: [f32; 2] = [0.5, 1.7];
const ARROW_LENGTH: f32 = 1.9;
pub const CUTTING_ROOM: f32 = 2.3;
/// Against the thin pen and the usual text.
const HEAVY: f32 = 3.0;
const LETTER_SIZE: f32 = 1.3;
/// A detail's letter chooses among this many spots on its circle.
const SPOTS: u8 = 12;
/// A fill is cut to a polygon of this many sides, which is a circle to the eye.
const SIDES: u8 = 96;

fn letter(name: &str, drafting: &Drafting) -> Label {
    Label {
        is_bold: true,
        ..drafting.label(name, LETTER_SIZE)
    }
}

/// A chain line where a view sees the plane edge-on. Its arrows point the way that the section looks.
pub fn draw_cutting_line(
    (name, normal, offset): &(String, DVec3, f64),
    (model, view): (&Model, &View),
    drafting: &Drafting,
    drawing: &mut Drawing,
) {
    let (extent, em) = (Extent::of(model), drafting.em);
    let along = normal.cross(view.rotation.row(2)).normalize();
    let on_plane = extent.middle + normal * (offset - normal.dot(extent.middle));
    let pixel = |reach: f64| {
        view.project(view.to_view(on_plane + along * reach))
            .as_vec2()
    };
    let ends = extent.span(along).map(pixel);
    let [along, sight] = [along, -normal].map(|way| (view.rotation * way).truncate().as_vec2());
    let mut inner = ends;
    for (end, outward) in inner.iter_mut().zip([-along, along]) {
        let [from, to] = HEAVY_END.map(|beyond| *end + outward * beyond * em);
        let (tip, mut heavy) = (to + sight * ARROW_LENGTH * em, drafting.stroke([from, to]));
        for point in &mut heavy.points {
            point.thickness = point.thickness.map(|side| side * HEAVY);
        }
        let bold = Drafting {
            em: LETTER_SIZE * em,
            ..*drafting
        };
        let marks = [
            heavy,
            drafting.stroke([to, tip]),
            bold.arrowhead(tip, sight),
        ];
        drawing.layer(LAYER).strokes.extend(marks);
        let letter = letter(name, drafting);
        let half = Vec2::new(letter.width(), Label::CAP_HEIGHT * letter.size) / 2.0;
        let middle = tip + sight * (sight.abs().dot(half) + 0.3 * em);
        (drawing.labels).push(letter.at(middle + Vec2::Y * half.y, Align::Middle));
        *end = from - outward * 0.3 * em;
    }
    drafting.chain_line(drawing, LAYER, inner);
}

/// Draws the circle that a detail is taken from, and gives the letter that is to point at it.
pub fn draw_circle(
    (name, centre, radius): &(String, DVec3, f64),
    view: &View,
    drafting: &Drafting,
    drawing: &mut Drawing,
) -> Callout {
    let centre = view.project(view.to_view(*centre)).as_vec2();
    let radius = (radius * view.focal) as f32;
    let circle = drafting.circle(centre, radius);
    drawing.layer(LAYER).strokes.push(circle);
    Callout {
        lines: vec![letter(name, drafting)],
        kind: Kind::Letter,
        anchors: directions(SPOTS).map(|way| centre + way * radius).collect(),
    }
}

fn directions(count: u8) -> impl Iterator<Item = Vec2> {
    let step = std::f32::consts::TAU / f32::from(count);
    (0..count).map(move |k| Vec2::from_angle(step * (f32::from(k) + 0.5)))
}

/// Leaves what lies within a detail's circle, and draws the circle.
pub fn cut_to_circle((centre, radius): (Vec2, f32), drafting: &Drafting, drawing: &mut Drawing) {
    for layer in &mut drawing.layers {
        let strokes = layer.strokes.iter();
        layer.strokes = strokes
            .flat_map(|own| within(own, centre, radius))
            .collect();
    }
    for region in &mut drawing.regions {
        for outward in directions(SIDES) {
            for ring in &mut region.rings {
                *ring = behind(ring, |point| outward.dot(point - centre) - radius);
            }
        }
        region.rings.retain(|ring| ring.len() > 2);
    }
    drawing.regions.retain(|region| !region.rings.is_empty());
    let circle = drafting.circle(centre, radius);
    drawing.layer(LAYER).strokes.push(circle);
}

fn within(stroke: &Stroke, centre: Vec2, radius: f32) -> Vec<Stroke> {
    let (mut pieces, mut is_open) = (Vec::<Vec<StrokePoint>>::new(), false);
    for [a, b] in stroke.points.array_windows() {
        let (start, way) = (a.position - centre, b.position - a.position);
        if way == Vec2::ZERO {
            continue;
        }
        let nearest = -start.dot(way) / way.length_squared();
        let spare = radius * radius - (start + way * nearest).length_squared();
        let half = (spare.max(0.0) / way.length_squared()).sqrt();
        let (from, to) = ((nearest - half).max(0.0), (nearest + half).min(1.0));
        match pieces.last_mut() {
            _ if from >= to => {}
            Some(piece) if is_open => piece.push(a.lerp(b, to)),
            _ => pieces.push(vec![a.lerp(b, from), a.lerp(b, to)]),
        }
        is_open = from < to && to == 1.0;
    }
    pieces.into_iter().map(|own| stroke.along(own)).collect()
}

/// The part of a ring where `height`, which is linear, is negative: Sutherland and Hodgman's step.
fn behind(ring: &[Vec2], height: impl Fn(Vec2) -> f32) -> Vec<Vec2> {
    let mut kept = Vec::new();
    for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        let (a, b) = (height(from), height(to));
        kept.extend((a < 0.0).then_some(from));
        kept.extend(((a < 0.0) != (b < 0.0)).then(|| from.lerp(to, a / (a - b))));
    }
    kept
}
