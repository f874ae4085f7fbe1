//! From the entities of a file to an [`Assembly`].

mod assembly;
mod bodies;
mod geometry;
mod placement;
mod splines;
mod structure;
mod styles;
mod tessellated;
mod topology;
mod units;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::assembly::Graph;
use self::structure::Structure;
use self::styles::Styles;
pub(crate) use self::topology::segment;
use crate::error::{Error, Result};
use crate::exchange::{File, without_line_breaks};
use crate::{Assembly, Node};

/// Gives the text of a file that an assembly names as one of its parts, or why it cannot.
pub type SideFiles<'a> = dyn FnMut(&str) -> std::result::Result<Vec<u8>, String> + 'a;

/// What a schema's name begins with, and its application protocol.
const PROTOCOLS: [(&str, &str); 5] = [
    ("'CONFIG_CONTROL_DESIGN", "AP203"),
    ("'AP203", "AP203"),
    ("'AUTOMOTIVE_DESIGN", "AP214"),
    ("'AP214", "AP214"),
    ("'AP242", "AP242"),
];

/// Reads a file's text, and the files that it takes parts from.
pub fn read(text: &[u8], side_files: &mut SideFiles) -> Result<Assembly> {
    let (mut assembly, mut wanted) = (Assembly::default(), Vec::new());
    assembly.roots = add_file(&mut assembly, text, &mut wanted)?;
    let mut roots_of = FxHashMap::<String, Vec<usize>>::default();
    while let Some((node, name)) = wanted.pop() {
        if !roots_of.contains_key(&name) {
            let entity = Some(assembly.nodes[node].entity);
            let roots = match side_files(&name) {
                Ok(text) => add_file(&mut assembly, &text, &mut wanted)
                    .map_err(|error| Error::new(entity, format!("in {name:?}: {error}")))?,
                Err(cause) => {
                    assembly
                        .warnings
                        .push(format!("the part in {name:?} is left out: {cause}"));
                    Vec::new()
                }
            };
            roots_of.insert(name.clone(), roots);
        }
        // The other file has the same product at its top, which takes this one's place.
        if roots_of[&name].len() == 1 {
            assembly.nodes[node].name.clear();
        }
        assembly.nodes[node].children.clone_from(&roots_of[&name]);
    }
    Ok(assembly)
}

/// Returns the file's roots. Its nodes whose shapes are in other files are added to `wanted`.
fn add_file(
    assembly: &mut Assembly,
    text: &[u8],
    wanted: &mut Vec<(usize, String)>,
) -> Result<Vec<usize>> {
    let text = without_line_breaks(text);
    let file = File::parse(&text)?;
    let structure = Structure::new(&file)?;
    let styles = Styles::new(&structure.styled_items);
    let mut graph = Graph::new(&structure, &styles, false)?;
    if graph.is_empty() {
        graph = Graph::new(&structure, &styles, true)?;
    }
    let bodies: Vec<_> = graph
        .sources
        .par_iter()
        .map(|source| source.read(&styles))
        .collect();

    let (first_node, first_body) = (assembly.nodes.len(), assembly.bodies.len());
    let shifted = |nodes: Vec<usize>| nodes.into_iter().map(|node| first_node + node).collect();
    assembly
        .bodies
        .extend(bodies.into_iter().collect::<Result<Vec<_>>>()?);
    assembly
        .nodes
        .extend(graph.nodes.into_iter().map(|node| Node {
            children: shifted(node.children),
            body: node.body.map(|body| first_body + body),
            ..node
        }));
    wanted.extend(
        graph
            .external
            .iter()
            .map(|&(node, name)| (first_node + node, name.to_owned())),
    );
    graph.warnings.sort();
    graph.warnings.dedup();
    assembly.warnings.extend(graph.warnings);
    let protocol = PROTOCOLS.iter().find(|known| file.schema.contains(known.0));
    assembly.protocol = assembly.protocol.or(protocol.map(|known| known.1));
    Ok(shifted(graph.roots))
}
