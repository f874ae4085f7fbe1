//! Reduces the mesh's own contour to one clean line.
//!
//! Along a smooth contour the mesh has a strip of faces that are nearly edge on, and their edges
//! overlap like shingles. What is visible of them has no gap, but where one shingle passes over
//! the next it leaves a spur. A run of contour goes if another runs beside it, within the strip;
//! and a free end is cut back to where Hertzmann and Zorin's contour starts.

use drypoint_cache::LineKind;
use glam::DVec2;

use super::crossings::crossing;
use super::net::{End, Net};
use crate::lines::Surface;
use crate::scene::Scene;
use crate::span::Span;
use drypoint_lines::Grid;

/// Pixels within which a contour that runs beside another is always too many.
const LEAST_REACH: f64 = 1.0;
/// Pixels. A smooth contour with a free end that is shorter is roughness, and reads as dirt.
const SPECK: f64 = 4.0;
/// Removing a run joins or frees others, which get their turn in the next round.
const ROUNDS: usize = 3;

/// Links between two nodes that are not plain bends of a contour.
struct Run {
    /// Into [`Pruner::ends`].
    ends: std::ops::Range<usize>,
    length: f64,
}

struct Pruner<'a> {
    scene: &'a Scene,
    /// The links that are contours, among other things.
    grid: Grid,
    /// The first ends of links, run after run.
    ends: Vec<End>,
    /// By link.
    run_of: Vec<u32>,
}

/// `hidden` are the hidden stretches of Hertzmann and Zorin's contour. Those that are hidden only by
/// their own fold, and so run beside their visible selves, are dropped.
pub(super) fn prune(scene: &Scene, visible: &mut Net, hidden: &mut Vec<Span>) {
    let mut pruner = Pruner::new(scene, visible);
    hidden.retain(|span| !pruner.is_under_visible(visible, span));
    pruner.remove_runs(visible);
    pruner.trim_free_ends(visible);
    if !hidden.is_empty() {
        let mut net = Net::new(scene, hidden.iter());
        Pruner::new(scene, &net).remove_runs(&mut net);
        *hidden = net.spans();
    }
}

fn is_bare_contour(span: &Span) -> bool {
    span.nature.kinds == LineKind::Contour.into()
}

/// The way on along a contour that neither branches nor changes.
fn onward(net: &Net, end: End) -> Option<End> {
    net.onward(end)
        .filter(|&next| next.side() == end.side() && net.span(next).nature == net.span(end).nature)
}

impl<'a> Pruner<'a> {
    fn new(scene: &'a Scene, net: &Net) -> Self {
        let mut grid = Grid::new(net.cell, 2 * net.links.len());
        for link in net.live_links() {
            let span = &net.links[link].span;
            if span.nature.kinds.contains(LineKind::Contour) {
                grid.insert_segment(span.pixels, 0.0, link);
            }
        }
        Self {
            scene,
            grid,
            ends: Vec::with_capacity(net.links.len()),
            run_of: vec![u32::MAX; net.links.len()],
        }
    }

    fn remove_runs(&mut self, net: &mut Net) {
        for _ in 0..ROUNDS {
            if !self.round(net) {
                break;
            }
        }
    }

    /// Tells whether it removed anything.
    fn round(&mut self, net: &mut Net) -> bool {
        let mut runs = self.find_runs(net);
        runs.sort_by(|a, b| a.length.total_cmp(&b.length));
        let mut removed = false;
        for run in runs {
            let ends = &self.ends[run.ends];
            let tips = [ends[0], ends[ends.len() - 1].other()];
            // A neighbour's removal may have made it part of a longer run.
            if tips.iter().any(|&tip| onward(net, tip.other()).is_some()) {
                continue;
            }
            let is_free = tips.iter().any(|&tip| self.is_free(net, tip));
            let is_speck = is_free && run.length < SPECK && net.span(ends[0]).nature.smooth;
            if is_speck
                || ends
                    .iter()
                    .all(|&end| self.has_neighbour(net, end, is_free))
            {
                ends.iter().for_each(|end| net.remove(end.link()));
                removed = true;
            }
        }
        removed
    }

    fn find_runs(&mut self, net: &Net) -> Vec<Run> {
        self.ends.clear();
        let mut runs = Vec::new();
        for start in net.live_links().map(End::first_of) {
            if is_bare_contour(net.span(start)) && onward(net, start.other()).is_none() {
                let (first, mut length) = (self.ends.len(), 0.0);
                for end in std::iter::successors(Some(start), |&end| onward(net, end)) {
                    self.ends.push(end);
                    self.run_of[end.link()] = start.link() as u32;
                    length += net.span(end).length();
                }
                let ends = first..self.ends.len();
                runs.push(Run { ends, length });
            }
        }
        runs
    }

    fn is_free(&self, net: &Net, tip: End) -> bool {
        net.degree(tip) == 1 && self.scene.is_within_page(net.span(tip).pixels[tip.side()])
    }

    /// Whether a contour of another run goes the same way on a link's open side, or on either.
    /// One that meets the paper has none on its open side, so the outline is never broken.
    fn has_neighbour(&self, net: &Net, end: End, either_side: bool) -> bool {
        let span = net.span(end);
        let reach = if span.nature.smooth && either_side {
            self.strip_width(span)
        } else {
            0.0
        }
        .max(LEAST_REACH);
        let is_other = |link: usize| self.run_of[link] != self.run_of[end.link()];
        self.runs_beside(
            net,
            span,
            [if either_side { reach } else { 0.0 }, reach],
            is_other,
        )
    }

    fn is_under_visible(&self, net: &Net, span: &Span) -> bool {
        let reach = self.strip_width(span).max(1.5 * LEAST_REACH);
        let is_own = |link: usize| {
            let other = &net.links[link].span;
            other.nature.instance == span.nature.instance && span.is_of_one_fold(self.scene, other)
        };
        let mut reversed = *span;
        reversed.pixels.reverse();
        self.runs_beside(net, span, [LEAST_REACH / 2.0, reach], is_own)
            || self.runs_beside(net, &reversed, [LEAST_REACH / 2.0, reach], is_own)
    }

    /// Whether a link that `counts` runs a span's way past its middle, within so many pixels to the
    /// right and to the left.
    fn runs_beside(
        &self,
        net: &Net,
        span: &Span,
        [right, left]: [f64; 2],
        counts: impl Fn(usize) -> bool,
    ) -> bool {
        let [a, b] = span.pixels;
        let (middle, to_right) = (a.midpoint(b), (b - a).perp().normalize_or(DVec2::X));
        let probe = [middle + to_right * right, middle - to_right * left];
        let mut found = false;
        self.grid.along(probe, 0.0, |link| {
            let other = net.links[link].span.pixels;
            found = found
                || counts(link)
                    && net.is_live(link)
                    && (other[1] - other[0]).dot(b - a) > 0.0
                    && crossing(probe, other).is_some();
        });
        found
    }

    /// How far the faces along a span reach from it on the page, in pixels.
    fn strip_width(&self, span: &Span) -> f64 {
        let surface = Surface::new(self.scene, span.nature.instance);
        let [own, other] = surface.widths(span.anchor.half_edge);
        own.max(other)
            .min(f64::from(self.scene.view.size.y) / 100.0)
    }

    fn trim_free_ends(&self, net: &mut Net) {
        let mut run = Vec::new();
        for link in 0..net.links.len() {
            for tip in [End::first_of(link), End::first_of(link).other()] {
                if !(net.is_live(link) && net.span(tip).nature.smooth && self.is_free(net, tip)) {
                    continue;
                }
                let walk = std::iter::successors(Some(tip), |&end| onward(net, end));
                let mut rest = walk.clone().skip_while(|&end| {
                    let is_spare = !self.is_on_smooth_contour(net.span(end))
                        && !self.is_plain_fold(net.span(end));
                    run.extend(is_spare.then_some(end));
                    is_spare
                });
                let mut length = 0.0;
                let is_long = rest.any(|end| {
                    length += net.span(end).length();
                    length >= SPECK
                });
                if !is_long {
                    run.clear();
                    run.extend(walk);
                }
                run.drain(..).for_each(|end| net.remove(end.link()));
            }
        }
    }

    fn is_plain_fold(&self, span: &Span) -> bool {
        Surface::new(self.scene, span.nature.instance).folding(span.anchor.half_edge) >= 1.0
    }

    /// Whether the smooth contour crosses one of the two faces along a span.
    fn is_on_smooth_contour(&self, span: &Span) -> bool {
        let surface = Surface::new(self.scene, span.nature.instance);
        let half_edge = span.anchor.half_edge;
        let [a, b, c] = surface.corners(half_edge);
        let d = surface
            .twin(half_edge)
            .map_or(c, |twin| surface.corners(twin)[2]);
        let is_front = |vertex| surface.smooth_facing(vertex) > 0.0;
        let first = is_front(c);
        [d, a, b]
            .into_iter()
            .any(|vertex| is_front(vertex) != first)
    }
}
