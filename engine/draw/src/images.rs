//! What a data set wants beside a drawing: depth, normals and part ids, pixel for pixel, and the
//! camera.

use std::path::Path;

use drypoint_lines::{Projection, View};
use drypoint_marks::write;
use drypoint_surfaces::{Hit, Surfaces};
use glam::{DMat4, DVec3, UVec2};
use serde_json::json;

use crate::encode::{extension, wrong_extension};
use crate::options::Size;
use crate::{Error, Extent, LoadedModel, Picture, Result};

/// Each is held in memory whole.
const MOST_PIXELS: u64 = 1 << 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Image {
    Depth,
    Normals,
    Ids,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Png,
    /// NumPy's array file, which holds the values as they are.
    Npy,
}

impl ImageFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "png" => Ok(Self::Png),
            "npy" => Ok(Self::Npy),
            _ => Err(wrong_extension(path, ".png or .npy")),
        }
    }
}

/// The surfaces under one picture, found when first asked for.
pub struct Images<'a> {
    loaded: &'a LoadedModel,
    picture: &'a Picture,
    view: View,
    flat: bool,
    surfaces: Option<Surfaces<'a>>,
}

impl<'a> Images<'a> {
    /// With `flat`, normals are the faces' own.
    pub fn new(loaded: &'a LoadedModel, picture: &'a Picture, flat: bool) -> Self {
        Self {
            loaded,
            picture,
            view: picture.raster_view(),
            flat,
            surfaces: None,
        }
    }

    pub fn encode(&mut self, image: Image, format: ImageFormat) -> Result<Vec<u8>> {
        let (model, size, [near, far]) = (&self.loaded.solid, self.view.size, self.depth_range());
        if size.as_u64vec2().element_product() > MOST_PIXELS {
            let cause = format!("a depth, normal or id image of {} is too large", Size(size));
            return Err(Error::Usage(format!(
                "{cause}: the limit is {MOST_PIXELS} pixels"
            )));
        }
        let surfaces = &*self
            .surfaces
            .get_or_insert_with(|| Surfaces::new(model, &self.view));
        let id = |hit: Hit| hit.instance.0 + 1;
        // As normal maps have them: x to the right, y up, z towards the eye.
        let upright = |normal: DVec3| (normal * DVec3::new(1.0, -1.0, -1.0)).as_vec3();
        Ok(match (image, format) {
            (Image::Depth, ImageFormat::Npy) => {
                let depths = surfaces.image([0; 4], |hit| (hit.depth as f32).to_le_bytes());
                npy("<f4", size, "", &depths)
            }
            (Image::Depth, ImageFormat::Png) => {
                let level = |hit: Hit| (1.5 + 65534.0 * (hit.depth - near) / (far - near)).max(1.0);
                write::png_16(
                    size,
                    &surfaces.image([0; 2], |hit| (level(hit) as u16).to_be_bytes()),
                )?
            }
            (Image::Normals, ImageFormat::Npy) => {
                let bytes = |normal| upright(normal).to_array().map(f32::to_le_bytes);
                let normals = surfaces.normals(self.flat, [[0; 4]; 3], bytes);
                npy("<f4", size, ", 3", normals.as_flattened())
            }
            (Image::Normals, ImageFormat::Png) => {
                let color = |normal| (upright(normal) * 127.5 + 128.0).as_u8vec3().to_array();
                write::png_rgb(size, &surfaces.normals(self.flat, [0; 3], color))?
            }
            (Image::Ids, ImageFormat::Npy) => npy(
                "<u4",
                size,
                "",
                &surfaces.image([0; 4], |hit| id(hit).to_le_bytes()),
            ),
            (Image::Ids, ImageFormat::Png) if model.instances.len() > u16::MAX.into() => {
                return Err(Error::Input(
                    "a PNG holds 65,535 part ids; write --ids as .npy".into(),
                ));
            }
            (Image::Ids, ImageFormat::Png) => write::png_16(
                size,
                &surfaces.image([0; 2], |hit| (id(hit) as u16).to_be_bytes()),
            )?,
        })
    }

    /// The depths that 1 and 65,535 stand for in a PNG.
    fn depth_range(&self) -> [f64; 2] {
        let extent = Extent::of(&self.loaded.solid);
        let middle = self.view.to_view(extent.middle).z;
        let [near, far] = extent
            .span(self.view.rotation.row(2))
            .map(|reach| (middle + reach).max(0.0));
        [near, far.max(near + 1e-6 * extent.radius)]
    }

    /// The camera as `--cameras` reads it, with its matrices as OpenCV defines them.
    pub fn camera(&self) -> Vec<u8> {
        let (view, camera) = (&self.view, self.view.camera);
        let translation = view.to_view(DVec3::ZERO);
        let to_camera = DMat4::from_translation(translation) * DMat4::from_mat3(view.rotation);
        let parts: Vec<&str> = self
            .loaded
            .solid
            .instances
            .iter()
            .map(|i| &i.name[..])
            .collect();
        let mut record = json!({
            "name": self.picture.name,
            "eye": camera.eye.to_array(),
            "target": camera.target.to_array(),
            "up": camera.up.to_array(),
            "size": view.size.to_array(),
            "intrinsics": [[view.focal, 0, view.centre.x], [0, view.focal, view.centre.y], [0, 0, 1]],
            "world_to_camera": to_camera.transpose().to_cols_array_2d(),
            "depth_range": self.depth_range(),
            "parts": parts,
        });
        if view.clip != View::NO_CLIP {
            // An infinite far plane becomes null.
            record["clip"] = json!(view.clip);
        }
        match camera.projection {
            Projection::Perspective { fov } => record["fov"] = fov.into(),
            Projection::Parallel { height } => record["ortho"] = height.into(),
        }
        format!("{record}\n").into_bytes()
    }
}

/// Version 1.0 of the format: a header padded to 128 bytes, then the values in rows.
fn npy(kind: &str, size: UVec2, more_axes: &str, values: &[[u8; 4]]) -> Vec<u8> {
    let shape = format!("({}, {}{more_axes})", size.y, size.x);
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}, }}");
    let mut file = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    file.extend(format!("{header:117}\n").bytes());
    file.extend(values.as_flattened());
    file
}
