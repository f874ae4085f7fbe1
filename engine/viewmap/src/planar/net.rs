//! Straight links between nodes. Ends that coincide are one node, a node that lies on a link cuts
//! it, and so lines that run together become links between the same nodes, of which one is kept.

use glam::DVec2;
use rayon::prelude::*;

use crate::MERGE_TOLERANCE;
use crate::scene::Scene;
use crate::span::Span;
use drypoint_lines::Grid;

const NONE: u32 = u32::MAX;
/// Some hundreds of microseconds of work.
pub(super) const SPANS_A_JOB: usize = 4096;

/// One end of a link: twice its index, and 1 for its second end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct End(u32);

impl End {
    pub fn first_of(link: usize) -> Self {
        Self(2 * link as u32)
    }

    pub fn link(self) -> usize {
        self.0 as usize / 2
    }

    pub fn side(self) -> usize {
        self.0 as usize % 2
    }

    pub fn other(self) -> Self {
        Self(self.0 ^ 1)
    }
}

pub(super) struct Node {
    pub pixel: DVec2,
    pub degree: u32,
    first: End,
}

pub(super) struct Link {
    /// Its pixels are those of its nodes.
    pub span: Span,
    /// [`NONE`] once it is removed.
    pub nodes: [u32; 2],
    /// The next end at each of its nodes.
    next: [End; 2],
}

pub(super) struct Net {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// A good width for the cells of a grid over the links.
    pub cell: f64,
    node_grid: Grid,
}

impl Net {
    pub fn new<'a>(scene: &Scene, spans: impl Iterator<Item = &'a Span>) -> Self {
        let spans: Vec<&Span> = spans.collect();
        let (count, cell) = (spans.len(), cell_for(scene, &spans));
        let mut net = Self {
            nodes: Vec::with_capacity(count + count / 4),
            links: Vec::with_capacity(count + count / 2),
            cell,
            node_grid: Grid::new(cell, count),
        };
        let mut ends = Vec::with_capacity(count);
        let mut last = (DVec2::NAN, NONE);
        ends.extend(spans.iter().map(|span| {
            span.pixels.map(|pixel| {
                // Most spans start where the one before ends.
                if pixel != last.0 {
                    last = (pixel, net.node_at(pixel));
                }
                last.1
            })
        }));
        let chunks = spans
            .par_chunks(SPANS_A_JOB)
            .zip(ends.par_chunks(SPANS_A_JOB));
        let found = chunks.enumerate().map(|(job, (spans, ends))| {
            let mut found = Vec::new();
            for ((index, span), &ends) in (job * SPANS_A_JOB..).zip(spans).zip(ends) {
                net.find_nodes_on(span, ends, |cut| found.push((index, cut)));
            }
            found
        });
        let mut found = found.collect::<Vec<_>>().into_iter().flatten().peekable();
        let mut cuts = Vec::new();
        for (index, (span, ends)) in spans.into_iter().zip(ends).enumerate() {
            while let Some((_, cut)) = found.next_if(|found| found.0 == index) {
                cuts.push(cut);
            }
            net.add_cut(scene, span, ends, &mut cuts);
        }
        net
    }

    /// The node within the tolerance of a pixel, made if there is none.
    #[inline]
    pub fn node_at(&mut self, pixel: DVec2) -> u32 {
        let (mut found, mut least) = (self.nodes.len(), MERGE_TOLERANCE * MERGE_TOLERANCE);
        self.node_grid.along([pixel; 2], MERGE_TOLERANCE, |node| {
            let distance = self.nodes[node].pixel.distance_squared(pixel);
            if distance < least {
                (found, least) = (node, distance);
            }
        });
        if found == self.nodes.len() {
            self.node_grid.insert(pixel, found);
            self.nodes.push(Node {
                pixel,
                degree: 0,
                first: End(NONE),
            });
        }
        found as u32
    }

    #[inline]
    fn find_nodes_on(&self, span: &Span, ends: [u32; 2], mut cut: impl FnMut((f64, u32))) {
        if ends[0] == ends[1] {
            return;
        }
        let [a, b] = span.pixels;
        let (along, square) = (b - a, a.distance_squared(b));
        let most = MERGE_TOLERANCE * MERGE_TOLERANCE * square;
        self.node_grid.along(span.pixels, MERGE_TOLERANCE, |node| {
            let offset = self.nodes[node].pixel - a;
            let t = offset.dot(along);
            let is_on = (offset.perp_dot(along).powi(2) <= most) & (t > 0.0) & (t < square);
            if is_on & (node as u32 != ends[0]) & (node as u32 != ends[1]) {
                cut((t / square, node as u32));
            }
        });
    }

    /// Adds a span between two nodes, through those of `cuts`, which is left empty.
    #[inline]
    pub fn add_cut(
        &mut self,
        scene: &Scene,
        span: &Span,
        [first, last]: [u32; 2],
        cuts: &mut Vec<(f64, u32)>,
    ) {
        cuts.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (mut from, mut from_depth) = (first, span.depths[0]);
        for (t, to) in cuts.drain(..).chain([(1.0, last)]) {
            if to != from {
                let depths = [from_depth, scene.depth_between(span.depths, t)];
                self.add(scene, Span { depths, ..*span }, [from, to]);
                (from, from_depth) = (to, depths[1]);
            }
        }
    }

    #[inline]
    fn add(&mut self, scene: &Scene, mut span: Span, nodes: [u32; 2]) {
        span.pixels = nodes.map(|node| self.nodes[node as usize].pixel);
        let degree = |side: usize| self.nodes[nodes[side] as usize].degree;
        let side = usize::from(degree(1) < degree(0));
        let twin = self
            .ends_at(nodes[side])
            .find(|end| self.node(end.other()) == nodes[1 - side]);
        let twin = twin.map(|end| if side == 0 { end } else { end.other() });
        if let Some(end) = twin {
            return self.merge(scene, end, span);
        }
        let first = End::first_of(self.links.len());
        let next = [0, 1].map(|side| {
            let node = &mut self.nodes[nodes[side] as usize];
            node.degree += 1;
            std::mem::replace(&mut node.first, End(first.0 + side as u32))
        });
        self.links.push(Link { span, nodes, next });
    }

    /// Lays a span, which starts at `end`, over that link. The less hidden stays, or the nearer,
    /// and it takes on the other's families.
    fn merge(&mut self, scene: &Scene, end: End, span: Span) {
        let old = self.links[end.link()].span;
        let [depth, old_depth] = [span, old].map(|span| span.depths[0].midpoint(span.depths[1]));
        let rank = span.nature.invisibility.cmp(&old.nature.invisibility);
        if rank.is_lt() || rank.is_eq() && depth < old_depth - scene.touching(depth) {
            let nodes = [self.node(end), self.node(end.other())];
            self.remove(end.link());
            self.add(scene, span, nodes);
            if rank.is_eq() {
                let kinds = &mut self.links.last_mut().expect("just added").span.nature.kinds;
                *kinds = *kinds | old.nature.kinds;
            }
        } else if rank.is_eq() {
            self.links[end.link()].span.nature.kinds = old.nature.kinds | span.nature.kinds;
        }
    }

    pub fn remove(&mut self, link: usize) {
        for end in [End::first_of(link), End::first_of(link).other()] {
            let (node, after) = (self.node(end), self.next(end));
            let before = self.ends_at(node).find(|&before| self.next(before) == end);
            match before {
                Some(before) => self.links[before.link()].next[before.side()] = after,
                None => self.nodes[node as usize].first = after,
            }
            self.nodes[node as usize].degree -= 1;
        }
        self.links[link].nodes = [NONE; 2];
    }

    #[inline]
    pub fn is_live(&self, link: usize) -> bool {
        self.links[link].nodes[0] != NONE
    }

    pub fn live_links(&self) -> impl Iterator<Item = usize> {
        (0..self.links.len()).filter(|&link| self.is_live(link))
    }

    pub fn spans(&self) -> Vec<Span> {
        self.live_links()
            .map(|link| self.links[link].span)
            .collect()
    }

    #[inline]
    pub fn node(&self, end: End) -> u32 {
        self.links[end.link()].nodes[end.side()]
    }

    #[inline]
    pub fn span(&self, end: End) -> &Span {
        &self.links[end.link()].span
    }

    #[inline]
    pub fn degree(&self, end: End) -> u32 {
        self.nodes[self.node(end) as usize].degree
    }

    #[inline]
    fn next(&self, end: End) -> End {
        self.links[end.link()].next[end.side()]
    }

    #[inline]
    pub fn ends_at(&self, node: u32) -> impl Iterator<Item = End> + Clone {
        let some = |end: End| (end.0 != NONE).then_some(end);
        std::iter::successors(some(self.nodes[node as usize].first), move |&end| {
            some(self.next(end))
        })
    }

    /// Having set out from `start` along its link, the way on, if there is exactly one.
    #[inline]
    pub fn onward(&self, start: End) -> Option<End> {
        let node = &self.nodes[self.node(start.other()) as usize];
        (node.degree == 2).then(|| {
            if node.first == start.other() {
                self.next(node.first)
            } else {
                node.first
            }
        })
    }
}

/// A cell is a little longer than a span, or smaller where spans lie so thick that it would hold many.
fn cell_for(scene: &Scene, spans: &[&Span]) -> f64 {
    let (mut length, mut low, mut high) = (0.0, DVec2::MAX, DVec2::MIN);
    for span in spans {
        length += span.length();
        (low, high) = (low.min(span.pixels[0]), high.max(span.pixels[0]));
    }
    let count = spans.len().max(1) as f64;
    let room = ((high - low).max(DVec2::ONE).element_product() / count).sqrt();
    let largest = f64::from(scene.view.size.max_element()) / 100.0;
    (1.5 * length / count).min(0.8 * room).min(largest).max(1.0)
}
