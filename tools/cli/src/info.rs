//! `drypoint info`

use std::collections::BTreeMap;
use std::io::{self, Write};

use clap::Args;
use drypoint_cache::{LineKind, Model};
use drypoint_service::{Cancel, Loader};
use drypoint_studio::Source;
use drypoint_studio::options::MendingOptions;
use serde::Serialize;

use crate::text::{counted, printable};

const EXAMPLES: &str = "\
Examples:
  drypoint info engine.glb
  drypoint info scan.ply --json";
/// The list of parts is cut here; the JSON holds them all.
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
    groups: Vec<&'a str>,
    materials: Vec<&'a str>,
    cameras: Vec<&'a str>,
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
        Self {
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
            lines,
            findings: &model.report.findings,
            warnings: &model.report.warnings,
        }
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

        let shown = self.parts.iter().take(MOST_PARTS_SHOWN);
        let shown = shown.map(|part| format!("{} ({})", part.name, counted(part.faces, "face")));
        let rest = self.parts.len().saturating_sub(MOST_PARTS_SHOWN);
        let rest = (rest > 0).then(|| format!("and {rest} more, which --json lists"));
        rows("parts", &shown.chain(rest).collect::<Vec<_>>())?;
        for (label, names) in [
            ("groups", &self.groups),
            ("materials", &self.materials),
            ("cameras", &self.cameras),
        ] {
            rows(
                label,
                (!names.is_empty()).then(|| names.join(", ")).as_slice(),
            )?;
        }
        let lines = self.lines.iter().map(|(kind, n)| format!("{n} {kind}"));
        rows("lines", &lines.collect::<Vec<_>>())?;
        let findings = self.findings.iter().map(|(what, n)| format!("{what}: {n}"));
        rows("found", &findings.collect::<Vec<_>>())?;
        rows("warnings", self.warnings)
    }
}
