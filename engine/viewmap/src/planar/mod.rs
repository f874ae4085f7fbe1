//! From loose spans to a planar graph.

mod assemble;
mod crossings;
mod net;
mod rounding;
mod spurs;

use drypoint_cache::LineKind;
use net::Net;

use crate::Options;
use crate::map::Graph;
use crate::span::Span;
use crate::stage::Stage;

/// `exact` are the model's own lines, and `traced` those of the real-time passes.
pub(crate) fn graph(
    stage: &Stage,
    options: &Options,
    exact: &[Vec<Span>],
    traced: &[Span],
) -> Graph {
    let exact = exact.iter().flatten();
    let is_visible = |span: &&Span| span.nature.invisibility == 0;
    let mut net = Net::new(stage, exact.clone().filter(is_visible));
    let mut hidden: Vec<Span> = exact.filter(|span| !is_visible(span)).copied().collect();
    if !options.flat && options.lines.contains(LineKind::Contour) {
        spurs::prune(stage, &mut net, &mut hidden);
    }
    if !(hidden.is_empty() && traced.is_empty()) {
        let visible: Vec<Span> = net.live_links().map(|link| net.links[link].span).collect();
        net = Net::new(stage, visible.iter().chain(traced).chain(&hidden));
    }
    crossings::split(stage, &mut net);
    let mut graph = assemble::graph(stage, options, &net);
    rounding::round(stage, &mut graph);
    graph
}
