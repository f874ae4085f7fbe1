use drypoint_cache::InstanceId;
use serde_json::Value;

use super::text::Text;
use crate::{Color, Drawing, Label, Region, Stroke};

/// The strokes as they are, in pixels, a line for each.
pub fn json(drawing: &Drawing) -> Vec<u8> {
    let drawing = &*drawing.with_loose_dashes();
    let quoted = |name: &String| Value::from(name.as_str()).to_string();
    let parts: Vec<String> = drawing.part_names.iter().map(quoted).collect();
    let layers: Vec<String> = drawing.layers.iter().map(|l| quoted(&l.name)).collect();
    let points: usize = drawing
        .strokes()
        .map(|stroke| stroke.points.len() + 6)
        .sum();
    let mut text = Text(Vec::with_capacity(24 * points));

    write!(text, "{{\"size\":[{},{}]", drawing.size.x, drawing.size.y);
    if let Some(page) = drawing.page {
        let [width, height] = page.size_mm.to_array();
        write!(
            text,
            ",\"page_mm\":[{width},{height}],\"pixel_mm\":{}",
            page.pixel_mm
        );
    }
    if !drawing.regions.is_empty() {
        text.put(",\"regions\":[");
        text.list(",", &drawing.regions, |text, own| region(text, own, &parts));
        text.put("\n]");
    }
    if !drawing.labels.is_empty() {
        text.put(",\"labels\":[")
            .list(",", &drawing.labels, label)
            .put("\n]");
    }
    let layers = drawing.layers.iter().zip(&layers);
    let strokes = layers.flat_map(|(layer, name)| layer.strokes.iter().map(move |own| (own, name)));
    text.put(",\"strokes\":[");
    text.list(
        ",",
        strokes.zip(drawing.stroke_ids()),
        |text, ((own, layer), id)| stroke(text, (own, id), layer, &parts),
    );
    text.put("\n]}\n");
    text.0
}

fn stroke(text: &mut Text, (stroke, id): (&Stroke, u32), layer: &str, parts: &[String]) {
    text.put("\n{\"kind\":\"").put(stroke.kind.name());
    text.put("\",\"layer\":").put(layer);
    write!(text, ",\"id\":{id}");
    part(text, stroke.part, parts);
    let colors = || stroke.points.iter().map(|point| point.color);
    match colors()
        .next()
        .filter(|&first| colors().all(|own| own == first))
    {
        Some(only) => color(text.put(",\"color\":"), only),
        None => {
            text.put(",\"colors\":[")
                .list(",", colors(), color)
                .put("]");
        }
    }
    text.put(",\"points\":[")
        .list(",", &stroke.points, |text, point| {
            text.put("[").point(point.position).put("]");
        });
    text.put("],\"widths\":[")
        .list(",", &stroke.points, |text, point| {
            text.number(point.width());
        });
    text.put("]}");
}

fn label(text: &mut Text, label: &Label) {
    let [low, high] = label.bounds();
    write!(text, "\n{{\"text\":{}", Value::from(label.text.as_str()));
    color(text.put(",\"color\":"), label.color);
    text.put(",\"size\":").number(label.size);
    write!(
        text,
        ",\"bold\":{},\"turned\":{}",
        label.is_bold, label.is_turned
    );
    text.put(",\"box\":[[")
        .point(low)
        .put("],[")
        .point(high)
        .put("]]}");
}

fn region(text: &mut Text, region: &Region, parts: &[String]) {
    color(text.put("\n{\"color\":"), region.color);
    part(text, region.part, parts);
    text.put(",\"rings\":[")
        .list(",", &region.rings, |text, ring| {
            text.put("[").list(",", ring, |text, &point| {
                text.put("[").point(point).put("]");
            });
            text.put("]");
        });
    text.put("]}");
}

fn part(text: &mut Text, part: Option<InstanceId>, names: &[String]) {
    if let Some(name) = part.and_then(|part| names.get(part.index())) {
        text.put(",\"part\":").put(name);
    }
}

fn color(text: &mut Text, color: Color) {
    text.put("\"").color(color);
    if color[3] < 1.0 {
        text.hex(color[3]);
    }
    text.put("\"");
}
