use drypoint_gpu::{Adapter, DeviceKind, GpuError, Result};

/// The two ways through the passes. They draw the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The paper's: hardware depth, contours in a geometry shader, importance by MAX blending.
    Raster,
    /// The same GLSL functions in compute shaders.
    Compute,
}

impl Route {
    /// A fixed rule and never a timing, so that one device always gives the same bytes. Software
    /// and data-centre devices have little raster hardware; so, for geometry shaders, have tilers.
    pub fn for_device(adapter: &Adapter) -> Self {
        const DATA_CENTRE: [&str; 8] = [
            "A100", "A800", "H100", "H200", "H800", "B100", "B200", "Instinct",
        ];
        let is_data_centre = DATA_CENTRE.iter().any(|name| adapter.name.contains(name));
        let has_raster_hardware = adapter.kind == DeviceKind::Discrete && !is_data_centre;
        if has_raster_hardware && Self::Raster.check(adapter).is_ok() {
            Self::Raster
        } else {
            Self::Compute
        }
    }

    pub(crate) fn check(self, adapter: &Adapter) -> Result<()> {
        if self == Self::Raster && !(adapter.geometry_shaders && adapter.float_blending) {
            return Err(GpuError::Unsupported(format!(
                "{} lacks the geometry shaders or the float blending of the raster pipeline; \
                 use --pipeline compute",
                adapter.name
            )));
        }
        Ok(())
    }
}
