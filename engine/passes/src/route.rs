use std::fmt;

use drypoint_gpu::{Adapter, DeviceKind, GpuError, Result};

/// The ways through the passes. They draw the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The paper's: hardware depth, contours in a geometry shader, importance by MAX blending.
    Raster,
    /// Hardware depth, and the rest in compute shaders.
    Mixed,
    /// The same GLSL functions, all in compute shaders.
    Compute,
    /// As [`Self::Compute`], but the CPU draws depth.
    Host,
}

/// Words in the names of GPUs that are made for computing, and have little raster hardware.
const DATA_CENTRE: [&str; 13] = [
    "A30", "A100", "A800", "H20", "H100", "H200", "H800", "GH200", "B100", "B200", "B300", "GB200",
    "Instinct",
];

impl Route {
    pub const ALL: [Self; 4] = [Self::Raster, Self::Mixed, Self::Compute, Self::Host];

    pub(crate) fn has_hardware_depth(self) -> bool {
        matches!(self, Self::Raster | Self::Mixed)
    }

    /// A fixed rule and never a timing, so that one device always gives the same bytes. Integrated
    /// GPUs have a good rasteriser, but slow geometry shaders or none.
    pub fn for_device(adapter: &Adapter) -> Self {
        let mut words = adapter.name.split(|letter: char| !letter.is_alphanumeric());
        let preferred: &[Self] = match adapter.kind {
            _ if words.any(|word| DATA_CENTRE.contains(&word)) => &[],
            DeviceKind::Discrete => &[Self::Raster, Self::Mixed],
            DeviceKind::Integrated | DeviceKind::Virtual => &[Self::Mixed],
            DeviceKind::Software => &[Self::Host],
        };
        let mut preferred = preferred.iter().copied();
        (preferred.find(|route| route.lack(adapter).is_none())).unwrap_or(Self::Compute)
    }

    /// What it needs and `adapter` does not have.
    pub fn lack(self, adapter: &Adapter) -> Option<&'static str> {
        match self {
            Self::Raster if !adapter.geometry_shaders => Some("geometry shaders"),
            Self::Raster if !adapter.float_blending => Some("blending of floats"),
            Self::Raster | Self::Mixed if !adapter.float_depth => Some("depth buffer of floats"),
            Self::Raster | Self::Mixed if !adapter.indexed_draws => Some("indirect indexed draws"),
            _ => None,
        }
    }

    pub(crate) fn check(self, adapter: &Adapter) -> Result<()> {
        self.lack(adapter).map_or(Ok(()), |lack| {
            Err(GpuError::Unsupported(format!(
                "{} has no {lack}, which the {self} pipeline needs; use --pipeline compute",
                adapter.name
            )))
        })
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[test]
fn a_route_follows_from_the_kind_the_features_and_whole_words_of_the_name() {
    use DeviceKind::{Discrete, Integrated, Software};
    for (name, kind, geometry_shaders, route) in [
        ("NVIDIA RTX A1000", Discrete, true, Route::Raster),
        ("NVIDIA RTX A3000 Laptop GPU", Discrete, true, Route::Raster),
        ("NVIDIA A100-SXM4-80GB", Discrete, true, Route::Compute),
        ("NVIDIA H100 80GB HBM3", Discrete, true, Route::Compute),
        ("AMD Radeon Pro 5500M", Discrete, false, Route::Mixed),
        (
            "Intel(R) Iris(R) Xe Graphics",
            Integrated,
            true,
            Route::Mixed,
        ),
        ("llvmpipe", Software, true, Route::Host),
    ] {
        let mut adapter = Adapter::default();
        (adapter.name, adapter.kind) = (name.into(), kind);
        adapter.geometry_shaders = geometry_shaders;
        adapter.indexed_draws = true;
        (adapter.float_blending, adapter.float_depth) = (true, true);
        assert_eq!(Route::for_device(&adapter), route, "{name}");
    }
}
