//! From loose spans to a planar graph.

mod assemble;
mod crossings;
mod net;
mod rounding;
mod spurs;
mod stitch;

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
    let hidden = exact.filter(|span| !is_visible(span));
    let (mut smooth, hidden): (Vec<Span>, Vec<Span>) = hidden.partition(|span| span.nature.smooth);
    if !options.flat && options.lines.contains(LineKind::Contour) {
        spurs::prune(stage, &mut net, &mut smooth);
    }
    if !(traced.is_empty() && hidden.is_empty() && smooth.is_empty()) {
        let mut spans = net.spans();
        for loose in [traced, &smooth] {
            spans.extend(loose);
            spans.extend(stitch::stitches(
                stage,
                &Net::new(stage, loose.iter()),
                &net,
            ));
        }
        net = Net::new(stage, spans.iter().chain(&hidden));
    }
    if !options.paths_only {
        crossings::split(stage, &mut net);
    }
    let mut graph = assemble::graph(stage, options, &net);
    rounding::round(stage, &mut graph);
    graph
}
