use glam::{DVec2, Vec2, Vec3, Vec4};

use super::text::Text;
use crate::simplify::simplified;
use crate::text::Font;
use crate::vector::{Arcs, Run, Sweep, TOLERANCE};
use crate::{Color, Drawing, Label, Layer, Page};

/// The application name under which an entity carries its part's name.
const APPLICATION: &str = "DRYPOINT";
/// The line types of dashed strokes, each half the size of the one before. A reader draws an entity
/// solid if its pattern does not fit, and release 12 cannot scale the pattern for one entity.
const DASHED: [&str; 5] = ["HIDDEN", "HIDDEN2", "HIDDEN4", "HIDDEN8", "HIDDEN16"];
/// An entity is at least this many periods of its line type long.
const LEAST_PERIODS: f64 = 1.5;
/// The `$` keeps it apart from the name of any layer of strokes.
const TEXT_LAYER: &str = "$TEXT";

/// Release 12, which every cutter's software reads: centre lines, in millimetres from the page's
/// bottom left corner, a layer for each layer.
pub fn dxf(drawing: &Drawing) -> Vec<u8> {
    let page = drawing.page();
    let layers: Vec<&Layer> = drawing
        .layers
        .iter()
        .filter(|l| !l.strokes.is_empty())
        .collect();
    let names = layer_names(&layers);
    let has_text = !drawing.labels.is_empty();
    let mut text = Text::default();

    text.put("0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n");
    text.put("9\n$INSUNITS\n70\n4\n9\n$MEASUREMENT\n70\n1\n");
    for (variable, corner) in [("$LIMMIN", DVec2::ZERO), ("$LIMMAX", page.size_mm)] {
        point(text.put("9\n").put(variable).put("\n"), corner);
    }
    text.put("0\nENDSEC\n0\nSECTION\n2\nTABLES\n0\nTABLE\n2\nLTYPE\n");
    let dashes = drawing.strokes().find_map(|stroke| stroke.mark.dashes);
    writeln!(text, "70\n{}", 1 + dashes.map_or(0, |_| DASHED.len()));
    text.put("0\nLTYPE\n2\nCONTINUOUS\n70\n0\n3\nSolid line\n72\n65\n73\n0\n40\n0\n");
    if let Some(pattern) = dashes {
        line_types(
            &mut text,
            pattern.map(|length| f64::from(length) * page.pixel_mm),
        );
    }
    text.put("0\nENDTAB\n");
    writeln!(
        text,
        "0\nTABLE\n2\nLAYER\n70\n{}",
        layers.len() + usize::from(has_text)
    );
    if has_text {
        writeln!(
            text,
            "0\nLAYER\n2\n{TEXT_LAYER}\n70\n0\n62\n7\n6\nCONTINUOUS"
        );
    }
    for (layer, name) in layers.iter().zip(&names) {
        let color = layer.strokes[0]
            .points
            .first()
            .map_or(7, |p| color_index(p.color));
        let is_dashed = layer.strokes.iter().all(|s| s.mark.dashes.is_some());
        let line_type = if is_dashed { DASHED[0] } else { "CONTINUOUS" };
        writeln!(
            text,
            "0\nLAYER\n2\n{name}\n70\n0\n62\n{color}\n6\n{line_type}"
        );
    }
    if has_text {
        text.put("0\nENDTAB\n0\nTABLE\n2\nSTYLE\n70\n2\n");
        for name in [false, true].map(|is_bold| Font::get(is_bold).name) {
            writeln!(
                text,
                "0\nSTYLE\n2\n{}\n70\n0\n40\n0\n41\n1",
                name.to_uppercase()
            );
            writeln!(text, "50\n0\n71\n0\n42\n2.5\n3\n{name}.ttf\n4\n");
        }
    }
    text.put("0\nENDTAB\n0\nTABLE\n2\nAPPID\n70\n1\n0\nAPPID\n2\n")
        .put(APPLICATION);
    text.put("\n70\n0\n0\nENDTAB\n0\nENDSEC\n0\nSECTION\n2\nENTITIES\n");

    let arcs = Arcs::new(&drawing.arcs);
    for (layer, name) in layers.iter().zip(&names) {
        for stroke in &layer.strokes {
            let mut entities = Entities {
                text: &mut text,
                page,
                layer: name,
                part: drawing.part_name(stroke.part),
                period: stroke
                    .mark
                    .dashes
                    .and(dashes)
                    .map(|[dash, gap]| f64::from(dash + gap)),
            };
            entities.path(arcs.runs(&stroke.positions()), stroke.is_closed());
        }
    }
    for own in &drawing.labels {
        label(&mut text, own, page);
    }
    text.put("0\nENDSEC\n0\nEOF\n");
    text.0
}

/// `pattern` is the dash and the gap of the first of [`DASHED`], in millimetres.
fn line_types(text: &mut Text, mut pattern: [f64; 2]) {
    for name in DASHED {
        let [dash, gap] = pattern;
        writeln!(
            text,
            "0\nLTYPE\n2\n{name}\n70\n0\n3\nHidden line\n72\n65\n73\n2"
        );
        text.put("40\n").fixed::<4>(dash + gap);
        text.put("\n49\n").fixed::<4>(dash);
        text.put("\n49\n").fixed::<4>(-gap).put("\n");
        pattern = pattern.map(|length| length / 2.0);
    }
}

/// Writes the entities of one stroke.
struct Entities<'a> {
    text: &'a mut Text,
    page: Page,
    layer: &'a str,
    part: Option<&'a str>,
    /// If it is dashed, the pixels in a dash and a gap of the first of [`DASHED`].
    period: Option<f64>,
}

impl Entities<'_> {
    /// Release 12 has no ellipse, so one is a finer stretch of the polyline that it is in.
    fn path(&mut self, runs: Vec<Run>, is_closed: bool) {
        let (mut points, mut is_whole) = (Vec::new(), true);
        let tolerance = TOLERANCE / 2.0;
        for run in runs {
            let more = match run {
                Run::Polyline(more) => simplified(&more, tolerance),
                Run::Arc(sweep) => match sweep.arc.as_circle() {
                    None => sweep.flattened(tolerance.into()),
                    Some(circle) => {
                        self.polyline(&std::mem::take(&mut points), false);
                        self.arc(&sweep, circle);
                        is_whole = false;
                        continue;
                    }
                },
            };
            points.pop();
            points.extend(more);
        }
        self.polyline(&points, is_closed && is_whole && points.len() > 3);
    }

    fn place(&self, pixel: DVec2) -> DVec2 {
        let at = pixel * self.page.pixel_mm;
        DVec2::new(at.x, self.page.size_mm.y - at.y)
    }

    /// Starts an entity that is `length` pixels long.
    fn begin(&mut self, kind: &str, length: f64) {
        writeln!(self.text, "0\n{kind}\n8\n{}", self.layer);
        if let Some(period) = self.period {
            let halvings = (LEAST_PERIODS * period / length).log2().ceil() as usize;
            writeln!(self.text, "6\n{}", DASHED[halvings.min(DASHED.len() - 1)]);
        }
    }

    fn name_part(&mut self) {
        if let Some(part) = self.part {
            extended_data(self.text, part);
        }
    }

    fn arc(&mut self, sweep: &Sweep, (centre, radius): (DVec2, f64)) {
        let kind = if sweep.is_whole() { "CIRCLE" } else { "ARC" };
        self.begin(kind, radius * (sweep.to - sweep.from).abs());
        let centre = self.place(centre);
        point(self.text, centre);
        let radius = radius * self.page.pixel_mm;
        self.text.put("40\n").fixed::<4>(radius).put("\n");
        if !sweep.is_whole() {
            // An arc always runs anticlockwise.
            let ends = match sweep.is_clockwise() {
                true => [sweep.to, sweep.from],
                false => [sweep.from, sweep.to],
            };
            for (code, end) in ["50\n", "51\n"].into_iter().zip(ends) {
                let angle = (self.place(sweep.arc.at(end)) - centre).to_angle();
                let degrees = angle.to_degrees().rem_euclid(360.0);
                self.text.put(code).fixed::<5>(degrees).put("\n");
            }
        }
        self.name_part();
    }

    /// A closed one ends with a copy of its first point.
    fn polyline(&mut self, points: &[Vec2], is_closed: bool) {
        /// The flag that carries a line type on round the vertices.
        const UNBROKEN_PATTERN: u8 = 128;
        if points.is_empty() {
            return;
        }
        let length: f32 = points.array_windows().map(|[a, b]| a.distance(*b)).sum();
        self.begin("POLYLINE", length.into());
        let flags = u8::from(is_closed) | self.period.map_or(0, |_| UNBROKEN_PATTERN);
        writeln!(self.text, "66\n1\n10\n0\n20\n0\n30\n0\n70\n{flags}");
        self.name_part();
        for position in &points[..points.len() - usize::from(is_closed)] {
            let at = self.place(position.as_dvec2());
            point(
                self.text.put("0\nVERTEX\n8\n").put(self.layer).put("\n"),
                at,
            );
        }
        self.text.put("0\nSEQEND\n8\n").put(self.layer).put("\n");
    }
}

fn label(text: &mut Text, label: &Label, page: Page) {
    let style = Font::get(label.is_bold).name.to_uppercase();
    writeln!(
        text,
        "0\nTEXT\n8\n{TEXT_LAYER}\n62\n{}\n7\n{style}",
        color_index(label.color)
    );
    let [start, aligned] = [
        label.to_page(label.shaped().width).translation,
        label.position,
    ]
    .map(|at| at.as_dvec2() * page.pixel_mm)
    .map(|at| DVec2::new(at.x, page.size_mm.y - at.y));
    point(text, start);
    text.put("11\n")
        .fixed::<4>(aligned.x)
        .put("\n21\n")
        .fixed::<4>(aligned.y);
    text.put("\n40\n")
        .fixed::<4>(f64::from(label.size * Label::CAP_HEIGHT) * page.pixel_mm);
    let angle = if label.is_turned { 90 } else { 0 };
    write!(text, "\n50\n{angle}\n72\n{}\n1\n", label.align as u8);
    escaped(text, label.text.encode_utf16());
}

fn point(text: &mut Text, at: DVec2) {
    text.put("10\n")
        .fixed::<4>(at.x)
        .put("\n20\n")
        .fixed::<4>(at.y)
        .put("\n");
}

/// Distinct names of at most 31 capitals, digits, hyphens and underscores, as release 12 demands.
fn layer_names(layers: &[&Layer]) -> Vec<String> {
    let allowed = |c: char| match c {
        '-' | '0'..='9' | 'a'..='z' | 'A'..='Z' => c.to_ascii_uppercase(),
        _ => '_',
    };
    let mut names: Vec<String> = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        let name: String = layer.name.chars().take(24).map(allowed).collect();
        let is_free = !name.is_empty() && !names.contains(&name);
        names.push(if is_free {
            name
        } else {
            format!("{name}${index}")
        });
    }
    names
}

/// A part's name, in as many strings as it takes.
fn extended_data(text: &mut Text, name: &str) {
    /// Escaped, these many units fill a string of 255 bytes; those many fill an entity's 16 kB.
    const UNITS_IN_STRING: usize = 36;
    const MOST_UNITS: usize = 2000;
    text.put("1001\n").put(APPLICATION).put("\n");
    let units: Vec<u16> = name.encode_utf16().take(MOST_UNITS).collect();
    for string in units.chunks(UNITS_IN_STRING) {
        text.put("1000\n");
        escaped(text, string.iter().copied());
    }
}

/// A line of ASCII with `\U+` escapes, so that no line break or code in it is read as one.
fn escaped(text: &mut Text, units: impl Iterator<Item = u16>) {
    for unit in units {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if !br"\^%".contains(&byte) => text.0.push(byte),
            _ => write!(text, "\\U+{unit:04X}"),
        }
    }
    text.put("\n");
}

/// The nearest of AutoCAD's first colours. Seven is black on white, and white on black.
fn color_index(color: Color) -> usize {
    const COLORS: [[f32; 3]; 9] = [
        [1.0, 0.0, 0.0],
        [1.0, 1.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 1.0, 1.0],
        [0.0, 0.0, 1.0],
        [1.0, 0.0, 1.0],
        [0.0, 0.0, 0.0],
        [0.5, 0.5, 0.5],
        [0.75, 0.75, 0.75],
    ];
    let distance = |index: usize| Vec3::from(COLORS[index]).distance(Vec4::from(color).truncate());
    let nearest = (0..COLORS.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
    nearest.map_or(7, |index| index + 1)
}
