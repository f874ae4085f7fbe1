//! The operators that start a layer from tone and not from lines: hatching and stipple.

use std::sync::Arc;

use drypoint_lines::{Grid, nearest_on};
use drypoint_marks::{Layer, Mark, simplified_stroke};
use drypoint_tone::{Budget, Follow, HatchLine, HatchStroke, Hatching, Sample};
use glam::{DVec2, Vec2};
use rayon::prelude::*;

use crate::context::Context;
use crate::curve::{Curve, DEFAULT_STEP, in_runs};
use crate::error::{OUT_OF_MEMORY, Result, at_line, fault};
use crate::field::{Field, Requirements};
use crate::point::Point;
use crate::source::{Source, SurfaceMark};
use crate::split::where_positive;

/// Style units. Wider hatching is every second or fourth line of this, since a line's points lie
/// about as far apart as the lines do.
const WIDEST_TRACED: f32 = 8.0;
/// Style units. A shorter stretch of a line would read as dirt.
const SHORTEST_STROKE: f32 = 3.0;
/// Style units from a dot's first point to its second. Plotters need somewhere to move.
const DOT_LENGTH: f32 = 0.05;
/// Bytes that a traced point takes, with what is made from it.
type TracedPoint = [u8; 96];

#[derive(Clone)]
pub(crate) enum Pattern {
    Hatch {
        follow: Follow,
        angle: Field,
        raggedness: f32,
    },
    Stipple,
}

#[derive(Clone)]
pub(crate) struct ToneMarks {
    pub pattern: Pattern,
    /// Style units between marks where `tone` is 1.
    pub spacing: Field,
    pub tone: Field,
    /// Style units: no marks are closer.
    pub closest: f32,
    /// Style units of bare paper beside the lines of earlier layers, if marks keep clear of them.
    pub gap: Option<f32>,
}

/// A curve through points of the surface, with a site for each.
pub(crate) fn curve_on_surface(mark: SurfaceMark, id: u32, context: &Context) -> Curve {
    let point = |(site, sample): (usize, &Sample)| {
        Point::new(sample.pixel / context.scaled.scale, site as f32)
    };
    let mut points: Vec<Point> = mark.samples.iter().enumerate().map(point).collect();
    if let [only] = points[..] {
        let half = Vec2::X * (DOT_LENGTH / 2.0);
        points = vec![
            only.moved_to(only.position - half),
            only.moved_to(only.position + half),
        ];
    }
    Curve {
        points,
        source: Arc::new(Source::Surface(mark)),
        mark: Mark::default(),
        pass: 0,
        id,
        step: DEFAULT_STEP,
    }
}

/// A curve that stands for no mark, so that a rule can be asked about `samples`.
pub(crate) fn row_of(samples: Vec<Sample>, context: &Context) -> Curve {
    let spacings = Vec::new();
    curve_on_surface(SurfaceMark { samples, spacings }, 0, context)
}

/// A rule's value at every sample of the visible surface.
pub(crate) fn image_of(
    requires: Requirements,
    rule: impl Fn(&Curve, &Context) -> Result<Vec<f32>> + Sync,
    context: &Context,
) -> Result<Vec<f32>> {
    let tone = context.scaled.tone();
    let mut image = tone.blank_image();
    context.for_each(
        requires,
        tone.rows_of(&mut image),
        |row, context, _: &mut Vec<()>| {
            row.fill(|samples| rule(&row_of(samples, context), context))
        },
    )?;
    Ok(image)
}

/// For each layer, given with its line in the style, the closest lines of its hatching if it has
/// one. Tracing one is a single thread's work on a smooth model, so they are traced side by side.
pub(crate) fn trace_all<'a>(
    layers: impl Iterator<Item = Option<(&'a ToneMarks, usize)>>,
    context: &Context,
) -> Result<Vec<Vec<HatchLine>>> {
    let mut wanted = Vec::new();
    for (index, layer) in layers.enumerate() {
        context.start_layer(index);
        wanted.push(match layer {
            Some((marks, line)) if let Pattern::Hatch { follow, angle, .. } = &marks.pattern => {
                let halvings = (marks.closest / WIDEST_TRACED).log2().ceil().max(0.0);
                let spacing = marks.closest / halvings.exp2() * context.scaled.scale;
                let angles = angles(angle, context).map_err(|error| at_line(error, line))?;
                Some((context.scaled.tone(), spacing, *follow, angles))
            }
            _ => None,
        });
    }
    let budget = Budget::new(
        context.limits.room_for::<TracedPoint>(),
        context.limits.halted(),
    );
    let traced = wanted.into_par_iter().map(|wanted| match wanted {
        Some((tone, spacing, follow, angles)) => tone.hatch(
            &Hatching {
                spacing,
                follow,
                angles: &angles,
            },
            &budget,
        ),
        None => Some(Vec::new()),
    });
    let traced: Option<Vec<_>> = traced.collect();
    context.limits.check_time()?;
    traced.map_or_else(|| fault(OUT_OF_MEMORY), Ok)
}

/// The value of `rule` on each instance.
fn angles(rule: &Field, context: &Context) -> Result<Vec<f32>> {
    let tone = context.scaled.tone();
    let mut angles = vec![0.0; tone.model().instances.len()];
    for sample in tone.sample_of_each_instance() {
        angles[sample.instance.index()] = rule.amount(&row_of(vec![sample], context), context)?;
    }
    Ok(angles)
}

impl ToneMarks {
    /// All that `take`, whose rules have these requirements, makes of the marks. `hatching` is what
    /// [`trace_all`] gave for this layer, and `lines` are the earlier layers that were drawn from lines.
    pub fn apply<T: Send>(
        &self,
        hatching: &[HatchLine],
        lines: &[&Layer],
        context: &Context,
        requires: Requirements,
        take: impl Fn(Curve, &Context, &mut Vec<T>) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let drawn = self.gap.map(|gap| DrawnLines::new(lines, gap, context));
        let scale = context.scaled.scale;
        let Pattern::Hatch { raggedness, .. } = self.pattern else {
            let spacings = |row: &Curve, context: &Context| self.spacings(row, context);
            let spacings = image_of(self.requires(), spacings, context)?;
            let dots = context.scaled.tone().stipple(&spacings, context.seed(0, 0));
            return context.for_each(requires, dots, |(sample, spacing), context, made| {
                if drawn
                    .as_ref()
                    .is_some_and(|drawn| drawn.room(sample.pixel) <= 0.0)
                {
                    return Ok(());
                }
                let mark = SurfaceMark {
                    samples: vec![sample],
                    spacings: vec![spacing / scale],
                };
                take(curve_on_surface(mark, 0, context), context, made)
            });
        };
        let strokes = self.strokes(hatching, raggedness, context)?;
        context.for_each(requires, strokes, |stroke, context, made| {
            let mut spacings = stroke.spacings;
            (spacings.iter_mut()).for_each(|spacing| *spacing /= scale);
            let mark = SurfaceMark {
                samples: stroke.samples,
                spacings,
            };
            let whole = curve_on_surface(mark, stroke.id, context);
            let mut strokes = where_positive(&whole, &stroke.margins);
            if let Some(drawn) = &drawn {
                let mut clear = Vec::new();
                for mut stroke in strokes {
                    stroke.densify(&context.limits)?;
                    let pixels = stroke.points.iter().map(|point| point.position * scale);
                    let room: Vec<f32> = pixels.map(|pixel| drawn.room(pixel)).collect();
                    clear.extend(where_positive(&stroke, &room));
                }
                strokes = clear;
            }
            strokes.retain(|stroke| stroke.length() >= SHORTEST_STROKE.min(self.closest));
            (strokes.into_iter()).try_for_each(|stroke| take(stroke, context, made))
        })
    }

    /// Those of [`Self::spacings`].
    fn requires(&self) -> Requirements {
        self.tone.requires.and(self.spacing.requires)
    }

    /// The pixels wanted between marks at each point. It is infinite where there is no tone.
    fn spacings(&self, curve: &Curve, context: &Context) -> Result<Vec<f32>> {
        let tones = self.tone.at_points(curve, context)?;
        let wanted = |(spacing, tone): (f64, f64)| {
            let tone = tone.clamp(0.0, 1.0);
            // Dots thin out in both directions, and lines in one.
            let thinning = if let Pattern::Stipple = self.pattern {
                tone.sqrt()
            } else {
                tone
            };
            let units = if tone > 0.0 {
                (spacing / thinning) as f32
            } else {
                f32::INFINITY
            };
            units.max(self.closest) * context.scaled.scale
        };
        Ok(self
            .spacing
            .at_points(curve, context)?
            .into_iter()
            .zip(tones)
            .map(wanted)
            .collect())
    }

    /// The visible stretches of a hatching that the tone needs.
    fn strokes(
        &self,
        lines: &[HatchLine],
        raggedness: f32,
        context: &Context,
    ) -> Result<Vec<HatchStroke>> {
        if lines.is_empty() {
            return Ok(Vec::new());
        }
        let lent = Vec::from_iter(lines);
        let wanted = context.for_each(self.requires(), lent, |line, context, wanted| {
            let samples = line.points.iter().map(|point| point.sample);
            wanted.push(self.spacings(&row_of(samples.collect(), context), context)?);
            Ok(())
        })?;
        let (tone, finder) = (context.scaled.tone(), context.scaled.map.finder());
        let budget = Budget::new(usize::MAX, context.limits.halted());
        let strokes = tone.strokes(lines, &wanted, raggedness, finder, &budget);
        context.limits.check_time()?;
        Ok(strokes.unwrap_or_default())
    }
}

/// The strokes that marks keep clear of.
struct DrawnLines {
    /// In pixels, each with the distance that is kept from it.
    segments: Vec<([DVec2; 2], f64)>,
    grid: Grid,
    /// Pixels beyond that distance up to which the room is known.
    reach: f64,
}

impl DrawnLines {
    fn new(layers: &[&Layer], gap: f32, context: &Context) -> Self {
        /// A fainter stroke is a guide or a glow, which marks may cross.
        const LEAST_ALPHA: f32 = 0.5;
        let scale = context.scaled.scale;
        let page = context.scaled.map.view().size.as_dvec2();
        /// In pixels: how far the strokes are straightened, so that fewer segments lie near a mark.
        const TOLERANCE: f32 = 0.15;
        let strokes = layers.iter().flat_map(|layer| &layer.strokes);
        let runs = strokes.flat_map(|stroke| in_runs(&stroke.points));
        let mut segments = Vec::new();
        for (_, run) in runs {
            for [from, to] in simplified_stroke(run, TOLERANCE).array_windows() {
                if from.color[3].max(to.color[3]) > LEAST_ALPHA {
                    let ends =
                        [from, to].map(|end| end.position.as_dvec2().clamp(-page, 2.0 * page));
                    let distance = (from.width() + to.width()) / 4.0 + gap * scale;
                    segments.push((ends, f64::from(distance).min(page.x / 16.0)));
                }
            }
        }
        let reach = f64::from(DEFAULT_STEP * scale);
        let cell = segments
            .iter()
            .map(|segment| segment.1)
            .fold(2.0 * reach, f64::max);
        let mut grid = Grid::new(cell, 12 * segments.len());
        for (index, &(ends, distance)) in segments.iter().enumerate() {
            grid.insert_segment(ends, distance + reach, index);
        }
        Self {
            segments,
            grid,
            reach,
        }
    }

    /// The pixels by which a point is clear of every stroke. It is negative where it is not.
    fn room(&self, pixel: Vec2) -> f32 {
        let room = |index: usize| {
            let (ends, distance) = self.segments[index];
            nearest_on(ends, pixel.into()).1 - distance
        };
        self.grid
            .at(pixel.into())
            .map(room)
            .fold(self.reach, f64::min) as f32
    }
}
