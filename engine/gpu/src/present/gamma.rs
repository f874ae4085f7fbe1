//! egui wants its colours interpolated and blended as they are encoded. The painter decodes them
//! first, which puts a bright fringe on every edge. So they are encoded once more for it to undo.

use std::sync::{Arc, LazyLock};

use egui::ecolor::gamma_u8_from_linear_f32;
use egui::epaint::{ImageDelta, Primitive};
use egui::{ClippedPrimitive, Color32, ImageData};
use egui_ash_renderer::Options;

type Table = LazyLock<[u8; 256]>;

/// The painter's vertex shader decodes by a plain power.
static VERTEX: Table =
    LazyLock::new(|| table(|value| (value.powf(1.0 / 2.2) * 255.0).round() as u8));
/// Its textures are sRGB images.
static TEXEL: Table = LazyLock::new(|| table(gamma_u8_from_linear_f32));

fn table(encode: fn(f32) -> u8) -> [u8; 256] {
    std::array::from_fn(|byte| encode(byte as f32 / 255.0))
}

fn encode(color: &mut Color32, table: &[u8; 256]) {
    let [red, green, blue, _] = color.to_array().map(|byte| table[usize::from(byte)]);
    *color = Color32::from_rgba_premultiplied(red, green, blue, color.a());
}

/// With these the painter writes what it has decoded.
pub(super) fn painter_options() -> Options {
    Options {
        srgb_framebuffer: true,
        ..Options::default()
    }
}

pub(super) fn shape(shape: &mut ClippedPrimitive) {
    if let Primitive::Mesh(mesh) = &mut shape.primitive {
        mesh.vertices
            .iter_mut()
            .for_each(|vertex| encode(&mut vertex.color, &VERTEX));
    }
}

pub(super) fn texture(mut delta: ImageDelta) -> ImageDelta {
    let ImageData::Color(image) = &mut delta.image;
    Arc::make_mut(image)
        .pixels
        .iter_mut()
        .for_each(|texel| encode(texel, &TEXEL));
    delta
}
