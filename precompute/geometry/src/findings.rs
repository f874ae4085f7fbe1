//! What was found in a mesh and what was mended, counted for `drypoint info`.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    UnusedVertices,
    WeldedVertices,
    NearMisses,
    TJunctions,
    NotFiniteFaces,
    DegenerateFaces,
    DuplicateFaces,
    FlapFaces,
    FlippedFaces,
    NonManifoldEdges,
    TwistedEdges,
    BorderEdges,
    CreaseEdges,
    SmoothedEdges,
}

impl Finding {
    pub fn name(self) -> &'static str {
        match self {
            Self::UnusedVertices => "unused vertices dropped",
            Self::WeldedVertices => "coincident vertices welded",
            Self::NearMisses => "vertices welded across cracks",
            Self::TJunctions => "T-junctions mended",
            Self::NotFiniteFaces => "faces on NaN or infinite positions dropped",
            Self::DegenerateFaces => "degenerate faces dropped",
            Self::DuplicateFaces => "duplicate faces dropped",
            Self::FlapFaces => "faces of flaps on a scan dropped",
            Self::FlippedFaces => "faces turned over",
            Self::NonManifoldEdges => "non-manifold edges",
            Self::TwistedEdges => "edges where no winding agrees",
            Self::BorderEdges => "border edges",
            Self::CreaseEdges => "crease edges",
            Self::SmoothedEdges => "steep edges taken as noise or as steps of a curve",
        }
    }
}

#[derive(Default)]
pub struct Findings(BTreeMap<Finding, u64>);

impl Findings {
    pub fn add(&mut self, finding: Finding, count: usize) {
        if count > 0 {
            *self.0.entry(finding).or_default() += count as u64;
        }
    }

    pub fn count(&self, finding: Finding) -> u64 {
        self.0.get(&finding).copied().unwrap_or(0)
    }

    pub fn named(self) -> BTreeMap<String, u64> {
        let counts = self.0.into_iter();
        counts
            .map(|(finding, count)| (finding.name().to_owned(), count))
            .collect()
    }
}
