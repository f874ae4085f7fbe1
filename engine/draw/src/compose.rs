//! A picture's whole drawing: each view in its style, with fills, hidden lines, ghosts and
//! highlights, and its annotation, then the page's pens, frame and scale bar.

use std::collections::HashMap;

use drypoint_cache::{Instance, InstanceId, LineKind, LineKinds, Model};
use drypoint_lines::View;
use drypoint_marks::{Canvas, Cap, Color, Drawing, Layer, Mark, PenChoice, Region, Stroke, plot};
use drypoint_surfaces::{Patch, PatchBy, Patcher};
use drypoint_viewmap::{LineFinder, Options};
use glam::Vec2;

use crate::annotate::{Annotator, Subject};
use crate::options::{Fill, Hidden, Rgb, Role};
use crate::pen::{BLACK, Pen, Polyline, ink_of, polylines, take_up_pens, tint};
use crate::{Engine, LoadedModel, Panel, Picture, Result, circles};

const DEFAULT_PEN_MM: f64 = 0.3;
/// The drawing follows pens from 1.2 mm down to 0.075 mm.
const FINENESS: [f64; 2] = [0.25, 4.0];
/// In style units: on paper 0.18 mm, with dashes of 2.4 mm, near ISO 128's proportions.
const THIN_WIDTH: f32 = 0.9;
const DASH_AND_GAP: [f32; 2] = [12.0, 4.0];
/// The share of the ink's colour in faint lines, and of the accent in a highlighted part.
const FAINT: f32 = 0.33;
const HIGHLIGHT_TINT: f32 = 0.22;
/// A darker fill would swallow the lines on it.
const DARKEST_FILL: f32 = 0.45;
/// Light enough for black lines to read on, and unlike their neighbours in the list.
const PART_TINTS: [u32; 10] = [
    0xa9cfe8, 0xf6d6a0, 0xb7ddb0, 0xeeb4b4, 0xcdc0e6, 0xf3eeab, 0xa8dcd6, 0xe0c3a8, 0xf0c4de,
    0xcfd4da,
];
/// The groups of one surface step through every tint, without taking those of the next parts first.
const GROUP_TINT_STEP: u32 = 7;
/// The families whose hidden stretches tell a reader something.
const HIDDEN_LINES: LineKinds = LineKinds::of(&[
    LineKind::Contour,
    LineKind::Crease,
    LineKind::Border,
    LineKind::Intersection,
    LineKind::Wire,
]);

/// A picture's views with their annotation.
pub(crate) struct Views {
    pub drawing: Drawing,
    /// The style's own colour, which highlighted parts do not change.
    ink: Color,
    /// About annotation that is left out.
    pub warnings: Vec<String>,
}

impl Engine {
    /// The finished strokes of one of the model's pictures.
    pub fn draw(&self, loaded: &LoadedModel, picture: &Picture) -> Result<Drawing> {
        Ok(self.finish(self.draw_views(loaded, picture)?, picture))
    }

    pub(crate) fn draw_views(&self, loaded: &LoadedModel, picture: &Picture) -> Result<Views> {
        let engine = self.sized_for(picture)?;
        let names = loaded
            .whole
            .instances
            .iter()
            .map(|instance| instance.name.clone());
        let mut drawing = Drawing {
            size: picture.size,
            page: picture.page,
            part_names: names.collect(),
            ..Drawing::default()
        };
        let views = Vec::from_iter((0..picture.panels.len()).map(|k| engine.of_view(loaded, k)));
        let subjects = views.iter().map(|&(engine, loaded, own)| Subject {
            options: &engine.options,
            model: &loaded.solid,
            own,
        });
        let subjects: Vec<Subject> = subjects.collect();
        let mut annotator = Annotator::new(&subjects, picture);
        let mut ink = BLACK;
        for (index, (panel, &(engine, shown, given))) in
            picture.panels.iter().zip(&views).enumerate()
        {
            let fineness = engine.fineness();
            let view = panel.view.resampled(fineness);
            let is_pictorial = panel.is_pictorial && !given.contains(&"hidden");
            let mut own = engine.draw_view(
                shown,
                &Panel {
                    view,
                    is_pictorial,
                    ..*panel
                },
            )?;
            let own_ink = ink_of(&own);
            let numbers = numbers_on_sheet(&shown.whole, &loaded.whole, &mut drawing.part_names);
            engine.colour_parts(&mut own, (&shown.solid, &numbers), &view);
            engine.fill_cuts(&mut own, &shown.solid, &view, own_ink);
            let mut own = own.resampled(fineness.recip());
            annotator.annotate_view(index, own_ink, &mut own);
            if index == 0 || !given.contains(&"style") {
                (drawing.paper, drawing.canvas, ink) = (own.paper, own.canvas.clone(), own_ink);
            }
            let renumber =
                |part: &mut Option<InstanceId>| *part = part.map(|own| numbers[own.index()]);
            own.strokes_mut()
                .for_each(|stroke| renumber(&mut stroke.part));
            own.regions
                .iter_mut()
                .for_each(|region| renumber(&mut region.part));
            drawing.add(own, panel.offset.as_vec2());
        }
        let warnings = annotator.finish(&mut drawing);
        Ok(Views {
            drawing,
            ink,
            warnings,
        })
    }

    /// How many times finer than the page's own pixels a view is worked. Selection leaves room
    /// for the pen, so a finer pen gets a finer drawing. Of several pens the middle one counts.
    fn fineness(&self) -> f64 {
        let mut pens: Vec<f64> = self.options.page.pen.iter().map(|width| width.0).collect();
        pens.sort_by(f64::total_cmp);
        let pen = pens.get(pens.len().saturating_sub(1) / 2);
        let pen = pen.filter(|_| self.options.is_on_paper() && self.style().selects());
        pen.map_or(1.0, |pen| {
            (DEFAULT_PEN_MM / pen).clamp(FINENESS[0], FINENESS[1])
        })
    }

    /// Applies the paper and the pens, and adds the frame and the scale bar.
    pub(crate) fn finish(&self, views: Views, picture: &Picture) -> Drawing {
        let Views {
            mut drawing, ink, ..
        } = views;
        let options = &self.options;
        if options.transparent {
            (drawing.paper[3], drawing.canvas) = (0.0, Canvas::default());
        }

        let mut pens: Vec<f64> = options.page.pen.iter().map(|width| width.0).collect();
        if !pens.is_empty() && !options.page.plot {
            let pixel_mm = drawing.page().pixel_mm;
            let widths: Vec<f32> = pens.iter().map(|mm| (mm / pixel_mm) as f32).collect();
            take_up_pens(&mut drawing, &widths);
        }
        if let Some(bar) = &picture.scale_bar {
            drawing.add(bar.marks(ink), Vec2::ZERO);
        }
        if !picture.frame.is_empty() {
            drawing.add(picture.frame.marks(ink), Vec2::ZERO);
        }
        if options.page.plot {
            pens.extend(pens.is_empty().then_some(DEFAULT_PEN_MM));
            drawing.letter_in_strokes(THIN_WIDTH * options.unit(options.size()));
            drawing = plot(&drawing, &pens, picture.margin as f32);
        }
        drawing
    }

    fn draw_view(&self, loaded: &LoadedModel, panel: &Panel) -> Result<Drawing> {
        let (options, view) = (&self.options, &panel.view);
        let wants_hidden = options.hidden != Hidden::None && !panel.is_pictorial;
        let lines = self.lines(loaded, view, wants_hidden)?;
        let mut hidden = if wants_hidden {
            lines.set.hidden_paths()
        } else {
            Vec::new()
        };
        hidden.retain(|path| HIDDEN_LINES.contains(path.kind));
        let hidden = polylines(&lines.finder, &lines.set, hidden);
        let mut drawing = self.style.draw(lines, panel.frame)?;
        if let Some(background) = options.background {
            // The user asks for that colour, not for the style's paper in it.
            (drawing.paper, drawing.canvas.tooth, drawing.canvas.image) =
                (background.color(), 0.0, None);
        }
        if !options.flat {
            drawing.arcs = circles::arcs(&loaded.whole, &loaded.arcs, view);
        }
        let has_ghosts = loaded.has_ghosts();
        if wants_hidden || has_ghosts {
            let unit = options.unit(options.size());
            let thin = |share: f32| Pen {
                width: THIN_WIDTH * unit * options.ink.width,
                color: tint(ink_of(&drawing), drawing.paper, share),
                importance: 0.2,
            };
            let (dark, faint) = (thin(1.0), thin(FAINT));
            let mut underlay = |name: &str, mut strokes: Vec<Stroke>| {
                strokes.sort_by_key(|stroke| stroke.part);
                for stroke in &mut strokes {
                    stroke.mark.pen = PenChoice::Number(u8::MAX);
                    stroke.mark.keeps_color = stroke.points[0].color != dark.color;
                }
                let name = name.into();
                drawing.layers.insert(0, Layer { name, strokes });
            };
            if wants_hidden {
                let paths = hidden.iter();
                let dashed = |path| Stroke {
                    mark: Mark {
                        // Round ends would close the gaps of a short line.
                        cap: Cap::Butt,
                        dashes: Some(DASH_AND_GAP.map(|length| length * unit)),
                        ..Mark::default()
                    },
                    ..dark.stroke(path)
                };
                underlay(
                    "hidden",
                    match options.hidden {
                        Hidden::Dashed => paths.map(dashed).collect(),
                        _ => paths.map(|path| faint.stroke(path)).collect(),
                    },
                );
            }
            if has_ghosts {
                let ghosts = self.ghost_lines(loaded, view);
                underlay(
                    "ghost",
                    ghosts.iter().map(|path| faint.stroke(path)).collect(),
                );
            }
        }
        Ok(drawing)
    }

    /// The ghosts' contours and edges. Every part hides them, though they hide no other line.
    fn ghost_lines(&self, loaded: &LoadedModel, view: &View) -> Vec<Polyline> {
        let options = Options {
            lines: LineKinds(self.style().needs.lines.0 & HIDDEN_LINES.0),
            flat: self.options.flat,
            ..Options::default()
        };
        let finder = LineFinder::new(&loaded.whole, view, &options);
        let set = finder.mesh_lines();
        let mut paths = set.visible_paths();
        paths.retain(|path| path.instance.index() >= loaded.solid.instances.len());
        polylines(&finder, &set, paths)
    }

    /// Fills and highlights. Each instance takes the tint of its number.
    fn colour_parts(
        &self,
        drawing: &mut Drawing,
        (model, numbers): (&Model, &[InstanceId]),
        view: &View,
    ) {
        let parts = &self.options.parts;
        if parts.fill.is_none() && parts.highlight.is_empty() {
            return;
        }
        let roles = parts.roles(model);
        let is_marked = |part: InstanceId| {
            (model.instances.get(part.index()))
                .is_some_and(|own| roles.of(own) == Role::Highlighted)
        };
        let [red, green, blue, _] = parts.accent.color();
        for stroke in drawing
            .strokes_mut()
            .filter(|stroke| stroke.part.is_some_and(is_marked))
        {
            stroke.mark.keeps_color = true;
            for point in &mut stroke.points {
                point.color = [red, green, blue, point.color[3]];
            }
        }
        let paper = drawing.paper;
        let region = |patch: Patch| {
            let tinted = |more: u32| {
                Rgb(PART_TINTS
                    [(numbers[patch.instance.index()].index() + more as usize) % PART_TINTS.len()])
                .color()
            };
            let color = match parts.fill {
                _ if is_marked(patch.instance) => tint(parts.accent.color(), paper, HIGHLIGHT_TINT),
                Some(Fill::Material) => (patch.index)
                    .and_then(|index| model.materials.get(index as usize)?.color)
                    .map_or(tinted(0), legible),
                Some(Fill::Part) => tinted(GROUP_TINT_STEP * patch.index.unwrap_or(0)),
                None => return None,
            };
            Some(Region {
                part: Some(patch.instance),
                color,
                rings: patch.rings,
            })
        };
        let by = if parts.fill == Some(Fill::Part) {
            PatchBy::Group
        } else {
            PatchBy::Material
        };
        if !self.options.page.plot {
            let patches = patcher(drawing, model, view).patches(by);
            (drawing.regions).extend(patches.into_iter().filter_map(region));
        }
    }
}

/// What finds the areas of a view that `drawing` outlines.
pub(crate) fn patcher<'a>(drawing: &Drawing, model: &'a Model, view: &View) -> Patcher<'a> {
    let lines = drawing.strokes().filter(|own| own.kind != LineKind::Hatch);
    let pairs = lines.flat_map(|stroke| stroke.points.array_windows());
    let segments = pairs.map(|pair: &[_; 2]| pair.map(|point| point.position.as_dvec2()));
    Patcher::new(model, view, segments.collect(), 0.0)
}

/// The number of each instance of a view's `model`: that of the same part in the sheet's, or else
/// a new one, whose name is added to `names`.
fn numbers_on_sheet(model: &Model, sheet: &Model, names: &mut Vec<String>) -> Vec<InstanceId> {
    if std::ptr::eq(model, sheet) {
        return (0..model.instances.len() as u32).map(InstanceId).collect();
    }
    let known: HashMap<_, u32> = sheet
        .instances
        .iter()
        .map(|own| own.nodes.first())
        .zip(0..)
        .collect();
    let number = |own: &Instance| {
        InstanceId(known.get(&own.nodes.first()).copied().unwrap_or_else(|| {
            names.push(own.name.clone());
            names.len() as u32 - 1
        }))
    };
    model.instances.iter().map(number).collect()
}

/// A material's colour, opaque and light enough for black lines.
fn legible([red, green, blue, _]: Color) -> Color {
    let lift = (DARKEST_FILL - red.max(green).max(blue)).max(0.0);
    [red + lift, green + lift, blue + lift, 1.0]
}
