//! Lines drawn with one pen: the `plain` style, hidden lines and ghosts.

use drypoint_cache::{InstanceId, LineKind};
use drypoint_lines::{LineSet, Path, View};
use drypoint_marks::{Color, Drawing, Layer, Mark, Stroke, StrokePoint, simplified};
use drypoint_viewmap::{LineFinder, MERGE_TOLERANCE};
use glam::{Vec2, Vec4};
use rayon::prelude::*;

pub const BLACK: Color = [0.0, 0.0, 0.0, 1.0];
pub const WHITE: Color = [1.0; 4];
const CUT_LAYER: &str = "cut";

/// A path with no point that it can do without, so that a straight run is two points.
pub struct Polyline {
    id: u32,
    pub kind: LineKind,
    pub instance: InstanceId,
    points: Vec<Vec2>,
}

pub fn polylines(finder: &LineFinder, set: &LineSet, paths: Vec<Path>) -> Vec<Polyline> {
    let paths = finder.orient(set, paths);
    let polyline = |path: &Path| {
        let mut corners: Vec<Vec2> = set
            .corners(path)
            .iter()
            .map(|pixel| pixel.as_vec2())
            .collect();
        if path.is_closed {
            // A loop starts at its top left, which is a corner, so that no side is cut in two.
            corners.pop();
            let reach = |k: &usize| corners[*k].element_sum();
            let first = (0..corners.len()).min_by(|a, b| reach(a).total_cmp(&reach(b)));
            corners.rotate_left(first.unwrap_or(0));
            corners.push(corners[0]);
        }
        Polyline {
            id: set.stroke_id(path, path.kind),
            kind: path.kind,
            instance: path.instance,
            points: simplified(&corners, MERGE_TOLERANCE as f32),
        }
    };
    paths.par_iter().with_min_len(64).map(polyline).collect()
}

#[derive(Clone, Copy)]
pub struct Pen {
    pub width: f32,
    pub color: Color,
    /// How its lines rank, from 0 to 1, against those of other pens.
    pub importance: f32,
}

impl Pen {
    pub fn stroke(&self, path: &Polyline) -> Stroke {
        let point = |&position| StrokePoint::new(position, self.width, self.color);
        let family = match path.kind {
            LineKind::Contour | LineKind::Border => 1.0,
            LineKind::Crease => 0.9,
            LineKind::Hatch | LineKind::Tangent => 0.4,
            _ => 0.6,
        };
        Stroke {
            id: path.id,
            kind: path.kind,
            part: Some(path.instance),
            points: path.points.iter().map(point).collect(),
            mark: Mark::default(),
            importance: self.importance * family,
        }
    }
}

/// Strokes on white paper, a layer for each family, and each part's together within it.
pub fn by_family(view: &View, mut strokes: Vec<Stroke>) -> Drawing {
    strokes.sort_by_key(|stroke| (stroke.kind, stroke.part));
    let mut layers: Vec<Layer> = Vec::new();
    for stroke in strokes {
        match layers.last_mut() {
            Some(layer) if layer.name == stroke.kind.name() => layer.strokes.push(stroke),
            _ => layers.push(Layer {
                name: stroke.kind.name().into(),
                strokes: vec![stroke],
            }),
        }
    }
    Drawing {
        size: view.size,
        paper: WHITE,
        layers,
        ..Drawing::default()
    }
}

/// The colour that `drawing` is mostly in: that of its longest stroke.
pub fn ink_of(drawing: &Drawing) -> Color {
    let lengths = drawing.strokes().map(|stroke| (stroke.length(), stroke));
    let longest = lengths
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|pair| pair.1);
    let middle = longest.and_then(|stroke| stroke.points.get(stroke.points.len() / 2));
    middle.map_or(BLACK, |point| Vec4::from(point.color).with_w(1.0).into())
}

/// `share` of `color` on `paper`, as an opaque colour.
pub fn tint(color: Color, paper: Color, share: f32) -> Color {
    Vec4::from(paper)
        .lerp(color.into(), share)
        .with_w(1.0)
        .into()
}

/// Gives the drawing's weights of line the `widths`, both heaviest first; lighter weights keep
/// their proportion to the last. Where widths vary freely, the heaviest ink gets the first.
/// A style's layer for the edges of a section does not count, and so stays heavier than the first.
pub fn take_up_pens(drawing: &mut Drawing, widths: &[f32]) {
    /// A style with more weights than this varies them freely.
    const MOST_WEIGHTS: usize = 6;
    let weight = |stroke: &Stroke| {
        stroke
            .points
            .iter()
            .map(StrokePoint::width)
            .fold(0.0, f32::max)
    };
    let is_all_cut = drawing
        .layers
        .iter()
        .all(|own| own.name == CUT_LAYER || own.strokes.is_empty());
    let layers = drawing
        .layers
        .iter()
        .filter(|own| is_all_cut || own.name != CUT_LAYER);
    let strokes = layers.flat_map(|layer| &layer.strokes);
    let mut weights: Vec<f32> = strokes.map(weight).filter(|&w| w > 0.0).collect();
    weights.sort_by(|a, b| b.total_cmp(a));
    weights.dedup();
    let count = if weights.len() > MOST_WEIGHTS {
        1
    } else {
        widths.len()
    };
    let factors: Vec<f32> = widths
        .iter()
        .zip(&weights)
        .take(count)
        .map(|(to, from)| to / from)
        .collect();
    for stroke in drawing.strokes_mut() {
        let own = weight(stroke);
        let rank = weights.partition_point(|&other| other > own);
        let factor = factors.get(rank).or(factors.last()).unwrap_or(&1.0);
        for point in &mut stroke.points {
            point.thickness = point.thickness.map(|side| side * factor);
        }
    }
}
