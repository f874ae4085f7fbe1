//! Colours as users write them, and how light they look.

use color::Srgb;
use glam::{Vec3, Vec4};

use crate::Color;

/// Reads a colour as CSS writes it: `#rgb`, `#rrggbb`, `#rrggbbaa`, a name, `rgb(...)` and so on.
pub fn parse_color(text: &str) -> Result<Color, String> {
    let color = color::parse_color(text).map_err(|_| {
        format!("'{text}' is not a colour; write it as #rgb, #rrggbb, #rrggbbaa or a CSS name")
    })?;
    let bytes = color.to_alpha_color::<Srgb>().to_rgba8().to_u8_array();
    Ok(bytes.map(|byte| f32::from(byte) / 255.0))
}

/// How light an sRGB colour looks, from 0 to 1. Its alpha does not count.
#[inline]
pub fn luma(color: Vec4) -> f32 {
    let weights = Vec3::new(0.299, 0.587, 0.114);
    color.truncate().dot(weights).clamp(0.0, 1.0)
}

#[test]
fn hexadecimal_colours_and_names_are_read() {
    for text in ["#f00", "#FF0000", "#ff0000ff", "red", "rgb(255 0 0)"] {
        assert_eq!(parse_color(text), Ok([1.0, 0.0, 0.0, 1.0]), "{text}");
    }
    assert_eq!(parse_color("white"), Ok([1.0; 4]));
    assert_eq!(parse_color("#00000033"), Ok([0.0, 0.0, 0.0, 0.2]));
    for text in ["", "#", "#12345", "ff0000", "blurple", "#é00"] {
        assert!(parse_color(text).is_err(), "{text}");
    }
}
