//! What stands round the views and takes room from them: the title, the caption, the parts list,
//! the title block and the footer.

use std::sync::Arc;

use drypoint_cache::Model;
use drypoint_marks::{Align, Color, Drawing, Label};
use glam::{DVec2, Vec2};

use super::ViewMarks;
use crate::DrawingOptions;
use crate::annotate::drafting::{Drafting, LEADING, wrapped};
use crate::options::Setting;

/// In ems: the space between things, the height of a table's row, and the padding of its cells.
const SPACE: f32 = 1.0;
const ROW: f32 = 1.6;
const PADDING: f32 = 0.5;
/// In ems: the width at which a name in the parts list wraps.
const NAME_WIDTH: f32 = 20.0;
/// A picture that is this many times as wide as it is high has its parts list at the side.
const WIDE: f32 = 1.2;
/// Against the usual size of text.
const TITLE_SIZE: f32 = 1.6;
const SMALL_SIZE: f32 = 0.75;
const HEADINGS: [&str; 3] = ["No.", "Part", "Qty"];

#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// In black.
    marks: Arc<Drawing>,
    /// The pixels that it takes from the picture, inside the margins.
    pub insets: Insets,
    /// The width that it needs.
    pub(crate) least_width: f64,
    /// The corners of what it leaves for the views and their callouts.
    pub(crate) area: [Vec2; 2],
    /// For each panel.
    pub(crate) views: Vec<ViewMarks>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Insets {
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
    /// What is kept clear on every side of a view, for its balloons and sizes.
    pub clearance: f64,
}

impl Insets {
    pub fn max(self, other: Self) -> Self {
        Self {
            top: self.top.max(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
            clearance: self.clearance.max(other.clearance),
        }
    }

    pub(crate) fn size(self) -> DVec2 {
        DVec2::new(self.right, self.top + self.bottom)
    }
}

/// What a layout depends on besides the options.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contents<'a> {
    /// The parts list's numbers, names and counts.
    rows: Vec<[String; 3]>,
    least_insets: Insets,
    /// The model as a sheet draws it, where its views are fitted to another.
    pub drawn: Option<&'a Model>,
    /// For each of a sheet's views, its model if it has one of its own.
    pub views: Vec<Option<&'a Model>>,
}

impl Contents<'_> {
    pub fn new(options: &DrawingOptions, model: &Model, least_insets: Insets) -> Self {
        let row = |(item, count): (usize, usize)| {
            [
                (item + 1).to_string(),
                model.items.names[item].clone(),
                count.to_string(),
            ]
        };
        let items = options
            .parts
            .parts_list
            .then(|| options.listed_items(model));
        Self {
            rows: items.into_iter().flatten().map(row).collect(),
            least_insets,
            ..Self::default()
        }
    }
}

/// Fills a box from its edges inwards.
struct Setter {
    drafting: Drafting,
    marks: Drawing,
    low: Vec2,
    high: Vec2,
    least_width: f32,
}

impl Frame {
    /// For a picture of `size` pixels. The text of one with no margin still keeps off its edge.
    pub(crate) fn new(
        options: &DrawingOptions,
        contents: &Contents,
        size: DVec2,
        margin: f64,
    ) -> Self {
        let (own, drafting) = (&options.annotation, options.drafting());
        let border = if options.is_on_paper() {
            margin as f32
        } else {
            SPACE * drafting.em
        };
        let [low, high] = [Vec2::splat(border), size.as_vec2() - border];
        let mut setter = Setter {
            drafting,
            marks: Drawing::default(),
            low,
            high,
            least_width: 0.0,
        };
        if let Some(title) = &own.title {
            setter.heading(title);
        }
        if let Some(footer) = &own.footer {
            setter.at_foot(footer, SMALL_SIZE, Some(Align::Right));
        }
        setter.title_block(&own.title_block);
        // A page that is cut to fit grows downwards.
        let is_wide = high.x > WIDE * high.y && !options.is_cut_to_fit();
        if !is_wide {
            setter.parts_list(&contents.rows, false);
        }
        if let Some(caption) = &own.caption {
            setter.at_foot(caption, 1.0, None);
        }
        if is_wide {
            setter.parts_list(&contents.rows, true);
        }
        let inset = |taken: f32| {
            if taken > 0.0 {
                (f64::from(taken + border) - margin).ceil()
            } else {
                0.0
            }
        };
        let insets = contents.least_insets.max(Insets {
            top: inset(setter.low.y - low.y),
            right: inset(high.x - setter.high.x),
            bottom: inset(high.y - setter.high.y),
            clearance: options.clearance(),
        });
        let area = [
            DVec2::new(0.0, insets.top) + margin,
            size - margin - DVec2::new(insets.right, insets.bottom),
        ];
        Self {
            marks: Arc::new(setter.marks),
            insets,
            least_width: setter.least_width.into(),
            area: area.map(|corner| corner.as_vec2()),
            views: Vec::new(),
        }
    }

    /// Puts `text` wherever the title block says `{scale}`.
    pub(crate) fn name_scale(&mut self, text: &str) {
        for label in &mut Arc::make_mut(&mut self.marks).labels {
            label.text = label.text.replace("{scale}", text);
        }
    }

    pub(crate) fn labels(&self) -> &[Label] {
        &self.marks.labels
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.marks.labels.is_empty()
    }

    pub(crate) fn marks(&self, color: Color) -> Drawing {
        let mut marks = Drawing::clone(&self.marks);
        marks
            .strokes_mut()
            .flat_map(|stroke| &mut stroke.points)
            .for_each(|point| point.color = color);
        marks
            .labels
            .iter_mut()
            .for_each(|label| label.color = color);
        marks
    }
}

impl Setter {
    fn lines(&mut self, text: &str, like: &Label) -> Vec<Label> {
        self.least_width = self
            .least_width
            .max(Label::new(text, like.size).width().min(12.0 * like.size) + like.size);
        wrapped(text, like, self.high.x - self.low.x)
    }

    /// Sets lines from `top` down: as `align` says, or else on the side that they are read from.
    fn set(&mut self, lines: Vec<Label>, top: f32, align: Option<Align>) {
        for (row, line) in lines.into_iter().enumerate() {
            let y = top + (row as f32 * LEADING + Label::REACH[0]) * line.size;
            let is_right = align == Some(Align::Right) || line.is_right_to_left();
            let (x, align) = if is_right {
                (self.high.x, Align::Right)
            } else {
                (self.low.x, Align::Left)
            };
            self.marks
                .labels
                .extend((!line.text.is_empty()).then(|| line.at(Vec2::new(x, y), align)));
        }
    }

    fn heading(&mut self, text: &str) {
        let like = Label {
            is_bold: true,
            ..self.drafting.label("", TITLE_SIZE)
        };
        let lines = self.lines(text, &like);
        let height = lines.len() as f32 * LEADING * like.size;
        self.set(lines, self.low.y, None);
        self.low.y += height + SPACE * self.drafting.em / 2.0;
    }

    fn at_foot(&mut self, text: &str, scale: f32, align: Option<Align>) {
        let like = self.drafting.label("", scale);
        let lines = self.lines(text, &like);
        self.high.y -= lines.len() as f32 * LEADING * like.size;
        self.set(lines, self.high.y, align);
        self.high.y -= SPACE * like.size;
    }

    /// Boxes across the foot, each with its name above its text, in as many rows as they need.
    fn title_block(&mut self, fields: &[Setting]) {
        const LAYER: &str = "title block";
        let (drafting, room) = (self.drafting, self.high.x - self.low.x);
        let (em, padding) = (drafting.em, PADDING * drafting.em);
        let mut rows: Vec<Vec<(f32, Label, Vec<Label>)>> = Vec::new();
        for field in fields {
            let name = drafting.label(&field.name, SMALL_SIZE);
            let lines = wrapped(&field.value, &drafting.label("", 1.1), room - 2.0 * padding);
            let width = lines.iter().map(Label::width).fold(name.width(), f32::max) + 2.0 * padding;
            self.least_width = self.least_width.max(width + 1.0);
            match rows.last_mut() {
                Some(row) if row.iter().map(|cell| cell.0).sum::<f32>() + width <= room => {
                    row.push((width, name, lines))
                }
                _ => rows.push(vec![(width, name, lines)]),
            }
        }
        let has_rows = !rows.is_empty();
        for (index, row) in rows.into_iter().rev().enumerate() {
            let stretch = room / row.iter().map(|cell| cell.0).sum::<f32>();
            let lines = row.iter().map(|cell| cell.2.len()).fold(1, usize::max);
            let (bottom, mut x) = (self.high.y, self.low.x);
            let top = bottom - (1.5 + lines as f32 * ROW) * em;
            for y in [top, bottom]
                .into_iter()
                .take(if index == 0 { 2 } else { 1 })
            {
                drafting.line(
                    &mut self.marks,
                    LAYER,
                    [Vec2::new(x, y), self.high.with_y(y)],
                );
            }
            drafting.line(
                &mut self.marks,
                LAYER,
                [Vec2::new(x, top), Vec2::new(x, bottom)],
            );
            for (width, name, lines) in row {
                for (row, label) in [name].into_iter().chain(lines).enumerate() {
                    let baseline = Vec2::new(x + padding, top + (1.0 + row as f32 * ROW) * em);
                    self.marks.labels.push(label.at(baseline, Align::Left));
                }
                x += width * stretch;
                drafting.line(
                    &mut self.marks,
                    LAYER,
                    [Vec2::new(x, top), Vec2::new(x, bottom)],
                );
            }
            self.high.y = top;
        }
        self.high.y -= f32::from(has_rows) * SPACE * em;
    }

    /// Tables side by side: at the top right as few as the height allows, or at the foot as many
    /// as the width does.
    fn parts_list(&mut self, rows: &[[String; 3]], is_at_side: bool) {
        if rows.is_empty() {
            return;
        }
        let (drafting, room) = (self.drafting, self.high - self.low);
        let (em, space) = (drafting.em, SPACE * drafting.em);
        let heading = HEADINGS.map(|text| Label {
            is_bold: true,
            ..drafting.label(text, 0.9)
        });
        // A name that wraps takes further lines, which have no number and no count.
        let mut lines: Vec<[Label; 3]> = Vec::new();
        for [number, name, count] in rows {
            let names = wrapped(
                &format!("{name} "),
                &drafting.label("", 1.0),
                NAME_WIDTH * em,
            );
            for (index, name) in names.into_iter().enumerate() {
                let [number, count] = [number, count]
                    .map(|text| drafting.label(if index == 0 { text } else { "" }, 1.0));
                lines.push([number, name, count]);
            }
        }
        let widest = |k: usize| {
            lines
                .iter()
                .map(|line| line[k].width())
                .fold(heading[k].width(), f32::max)
        };
        let widths = [0, 1, 2].map(|k| widest(k) + 2.0 * PADDING * em);
        let width: f32 = widths.iter().sum();
        self.least_width = self.least_width.max(width + 1.0);
        let tables = match is_at_side {
            true => lines
                .len()
                .div_ceil(((room.y / (ROW * em)) as usize).max(2) - 1),
            false => {
                (((room.x + space) / (width + space)) as usize).clamp(1, lines.len().div_ceil(3))
            }
        };
        let each = lines.len().div_ceil(tables);
        let corner = if is_at_side {
            self.high.x -= tables as f32 * (width + space);
            Vec2::new(self.high.x + space, self.low.y)
        } else {
            self.high.y -= (each + 1) as f32 * ROW * em + space;
            Vec2::new(self.low.x, self.high.y + space)
        };
        for (index, lines) in lines.chunks(each).enumerate() {
            let corner = corner + Vec2::X * index as f32 * (width + space);
            self.table(corner, widths, [&heading].into_iter().chain(lines));
        }
    }

    fn table<'a>(
        &mut self,
        corner: Vec2,
        widths: [f32; 3],
        lines: impl Iterator<Item = &'a [Label; 3]>,
    ) {
        const LAYER: &str = "parts list";
        let (drafting, mut y) = (self.drafting, corner.y);
        let (em, padding) = (drafting.em, PADDING * drafting.em);
        let edges = [0, 1, 2, 3].map(|k| corner.x + widths[..k].iter().sum::<f32>());
        let across = |y: f32| [Vec2::new(edges[0], y), Vec2::new(edges[3], y)];
        let places = [
            (edges[1] - padding, Align::Right),
            (edges[1] + padding, Align::Left),
            (edges[3] - padding, Align::Right),
        ];
        for line in lines {
            if !line[0].text.is_empty() {
                drafting.line(&mut self.marks, LAYER, across(y));
            }
            for (label, (x, align)) in line.iter().zip(places).filter(|own| !own.0.text.is_empty())
            {
                let baseline = y + (ROW + Label::CAP_HEIGHT) * em / 2.0;
                self.marks
                    .labels
                    .push(label.clone().at(Vec2::new(x, baseline), align));
            }
            y += ROW * em;
        }
        drafting.line(&mut self.marks, LAYER, across(y));
        for x in edges {
            drafting.line(
                &mut self.marks,
                LAYER,
                [Vec2::new(x, corner.y), Vec2::new(x, y)],
            );
        }
    }
}
