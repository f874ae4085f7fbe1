//! From loose spans to a line set, and from a line set to a planar graph.

mod assemble;
mod chaining;
mod crossings;
mod net;
mod rounding;
mod spurs;
mod stitch;

use drypoint_cache::{LineKind, LineKinds};
use drypoint_lines::LineSet;
use net::Net;

use crate::Options;
use crate::map::Graph;
use crate::scene::Scene;
use crate::span::Span;

/// Merges what coincides, reduces each smooth contour to one clean line, and chains the rest.
pub(crate) fn line_set(scene: &Scene, options: &Options, spans: &[Vec<Span>]) -> LineSet {
    let spans = spans.iter().flatten();
    let is_visible = |span: &&Span| span.nature.invisibility == 0;
    let mut net = Net::new(scene, spans.clone().filter(is_visible));
    let hidden = spans.filter(|span| !is_visible(span));
    let (mut smooth, hidden): (Vec<Span>, Vec<Span>) = hidden.partition(|span| span.nature.smooth);
    if !options.flat && options.lines.contains(LineKind::Contour) {
        spurs::prune(scene, &mut net, &mut smooth);
    }
    let net = with_loose(scene, net, &smooth, &hidden);
    let mut graph = assemble::graph(scene, options.lines, &net);
    rounding::round(scene, &mut graph);
    chaining::lines(scene, &graph)
}

/// The graph of a set's visible lines, and of its hidden ones if asked, with a vertex wherever two
/// meet or cross.
pub(crate) fn graph(scene: &Scene, lines: LineKinds, set: &LineSet, hidden: bool) -> Graph {
    let mut pieces = set.visible_pieces();
    if hidden {
        pieces.extend(set.hidden_pieces());
    }
    let spans = pieces
        .iter()
        .flat_map(|piece| Span::of_piece(scene, set, piece));
    let (curvature, exact): (Vec<Span>, Vec<Span>) =
        spans.partition(|span| span.nature.kinds.intersects(LineKinds::CURVATURE));
    let mut net = with_loose(scene, Net::new(scene, exact.iter()), &curvature, &[]);
    crossings::split(scene, &mut net);
    assemble::graph(scene, lines, &net)
}

/// Adds `loose` lines, whose ends are stitched to those of `net`, and `others` as they are.
fn with_loose(scene: &Scene, net: Net, loose: &[Span], others: &[Span]) -> Net {
    if loose.is_empty() && others.is_empty() {
        return net;
    }
    let stitches = stitch::stitches(scene, &Net::new(scene, loose.iter()), &net);
    let spans = net.spans();
    Net::new(
        scene,
        spans.iter().chain(loose).chain(&stitches).chain(others),
    )
}
