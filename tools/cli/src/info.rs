//! `drypoint info`

use std::collections::BTreeMap;
use std::io::{self, Write};

use clap::Args;
use drypoint_cache::{LineKind, Model, Tree};
use drypoint_service::{Cancel, Loader};
use drypoint_studio::Source;
use drypoint_studio::options::MendingOptions;
use serde::Serialize;

use crate::text::{counted, printable};

const EXAMPLES: &str = "\
Examples:
  drypoint info engine.glb
  drypoint info scan.ply --json";
/// The tree of parts is cut at this many rows; the JSON holds them all.
const MOST_PARTS_SHOWN: usize = 40;

/// Say what a model holds, and what had to be mended
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Info {
    /// A model file, or sample:NAME
    #[arg(value_name = "MODEL")]
    model: Source,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    mending: MendingOptions,
}

#[derive(Serialize)]
struct Summary<'a> {
    format: &'a str,
    /// As stored, before clean-up, and so are the bounds.
    triangles: u64,
    bounds: [[f64; 3]; 2],
    /// Only a CAD model has these two.
    solids: Option<u64>,
    area: Option<f64>,
    up: String,
    unit_mm: Option<f64>,
    meshes: usize,
    parts: Vec<PartSummary<'a>>,
    /// Every name, each parent just before its children.
    tree: Vec<NodeSummary>,
    groups: Vec<&'a str>,
    materials: Vec<&'a str>,
    cameras: Vec<&'a str>,
    animations: Vec<ClipSummary<'a>>,
    /// The number of polylines in each family, over the meshes.
    lines: BTreeMap<&'static str, usize>,
    findings: &'a BTreeMap<String, u64>,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct PartSummary<'a> {
    name: &'a str,
    mesh: usize,
    /// After clean-up.
    faces: usize,
}

#[derive(Serialize)]
struct NodeSummary {
    /// With its number, where siblings share the name.
    name: String,
    /// What chooses just this one in `--hide` and the like.
    path: String,
    depth: usize,
    /// Its own and those below it.
    parts: usize,
    faces: usize,
    /// The file does not name it: it is one of its parent's separate bodies.
    is_body: bool,
}

#[derive(Serialize)]
struct ClipSummary<'a> {
    name: &'a str,
    seconds: f64,
}

impl Info {
    pub fn run(self) -> anyhow::Result<()> {
        let loader = Loader::of_user()?;
        let mut job = loader.job(Cancel::default());
        let model = self.model.open(&mut job, self.mending)?;
        let summary = Summary::of(&model);
        let mut out = io::stdout().lock();
        match self.json {
            true => writeln!(out, "{}", serde_json::to_string(&summary)?)?,
            false => summary.print(&mut out)?,
        }
        Ok(())
    }
}

impl<'a> Summary<'a> {
    fn of(model: &'a Model) -> Self {
        let mut lines = BTreeMap::new();
        let polylines = model
            .parts
            .iter()
            .flat_map(|part| &*part.geometry.lines.polylines);
        for kind in polylines.flat_map(|line| line.kinds.iter()) {
            *lines.entry(LineKind::name(kind)).or_default() += 1;
        }
        let parts = model.instances.iter().map(|instance| PartSummary {
            name: &instance.name,
            mesh: instance.part,
            faces: model.parts[instance.part].geometry.faces.len(),
        });
        let tree = Tree::of(model);
        let node = |(node, depth)| NodeSummary {
            name: tree.label(node),
            path: tree.path(node),
            depth,
            parts: tree.parts(node),
            faces: tree.faces(node),
            is_body: tree.is_body(node),
        };
        Self {
            tree: tree.walk(|_, _| true).into_iter().map(node).collect(),
            format: &model.report.format,
            triangles: model.report.triangles,
            bounds: model.report.bounds.map(Into::into),
            solids: model.report.solids,
            area: model.report.area,
            up: format!("{:?}", model.up).to_lowercase(),
            unit_mm: model.unit_mm,
            meshes: model.parts.len(),
            parts: parts.collect(),
            groups: model.report.groups.iter().map(String::as_str).collect(),
            materials: model.materials.iter().map(|m| &*m.name).collect(),
            cameras: model.cameras.iter().map(|c| &*c.name).collect(),
            animations: model
                .report
                .clips
                .iter()
                .map(|clip| ClipSummary {
                    name: &clip.name,
                    seconds: clip.seconds,
                })
                .collect(),
            lines,
            findings: &model.report.findings,
            warnings: &model.report.warnings,
        }
    }

    /// A large tree loses its numbered bodies first, and then its deepest levels.
    fn tree_rows(&self) -> Vec<String> {
        let has_bodies = self.tree.len() <= MOST_PARTS_SHOWN;
        let named = self.tree.iter().filter(|node| has_bodies || !node.is_body);
        let mut depths: Vec<usize> = named.clone().map(|node| node.depth).collect();
        depths.sort_unstable();
        // One level that is cut short says more than its lone parent would.
        let deepest = depths.get(MOST_PARTS_SHOWN).map_or(usize::MAX, |&depth| {
            let above = depths.partition_point(|&other| other < depth);
            depth - usize::from(above > MOST_PARTS_SHOWN / 4)
        });
        let row = |node: &NodeSummary| {
            let parts = (node.parts > 1).then(|| counted(node.parts, "part") + ", ");
            let (indent, faces) = ("  ".repeat(node.depth), counted(node.faces, "face"));
            format!(
                "{indent}{} ({}{faces})",
                node.name,
                parts.unwrap_or_default()
            )
        };
        let shown = named.filter(|node| node.depth <= deepest);
        let mut rows: Vec<_> = shown.take(MOST_PARTS_SHOWN).map(row).collect();
        if let rest @ 1.. = self.tree.len() - rows.len() {
            rows.push(format!("and {rest} more, which --json lists"));
        }
        rows
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let mut rows = |label: &str, values: &[String]| {
            let labels = std::iter::once(label).chain(std::iter::repeat(""));
            let mut rows = labels.zip(values);
            rows.try_for_each(|(label, value)| writeln!(out, "{label:<11}{}", printable(value)))
        };
        let [low, high] = self.bounds;
        let size = [0, 1, 2].map(|axis| ((high[axis] - low[axis]) as f32).to_string());
        let unit = self.unit_mm.map(|mm| format!(", in units of {mm} mm"));
        rows("format", &[self.format.into()])?;
        rows("triangles", &[self.triangles.to_string()])?;
        rows("size", &[size.join(" x ") + &unit.unwrap_or_default()])?;
        rows("bounds", &[format!("{low:?}"), format!("{high:?}")])?;
        rows("solids", self.solids.map(|n| n.to_string()).as_slice())?;
        rows("area", self.area.map(|a| (a as f32).to_string()).as_slice())?;
        rows("up", std::slice::from_ref(&self.up))?;

        rows("parts", &self.tree_rows())?;
        for (label, names) in [("materials", &self.materials), ("cameras", &self.cameras)] {
            rows(
                label,
                (!names.is_empty()).then(|| names.join(", ")).as_slice(),
            )?;
        }
        let clips = self
            .animations
            .iter()
            .map(|clip| format!("{} ({:.2} s)", clip.name, clip.seconds));
        rows("animations", &clips.collect::<Vec<_>>())?;
        let lines = self.lines.iter().map(|(kind, n)| format!("{n} {kind}"));
        rows("lines", &lines.collect::<Vec<_>>())?;
        let findings = self.findings.iter().map(|(what, n)| format!("{what}: {n}"));
        rows("found", &findings.collect::<Vec<_>>())?;
        rows("warnings", self.warnings)
    }
}
