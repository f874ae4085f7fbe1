//! GLSL, its SPIR-V, and the structs and constants shared with the host.
//!
//! `glsl/` holds the sources and `spirv/` their committed compilation, which
//! `cargo run --release -p drypoint-shader-compiler` brings up to date. A module written with
//! [`shared!`] is also a GLSL header: list it in `HEADERS`, and `#include <name>` it.

pub mod passes;
pub mod present;
pub mod shared;
pub mod source;
mod uses;

pub use uses::{Slot, Use, uses};

/// No shader binds more than these. Vulkan guarantees 4 and 16; a Raspberry Pi has 8 and 16.
pub const MOST_STORAGE_BUFFERS: u32 = 8;
pub const MOST_TEXEL_BUFFERS: u32 = 16;

/// The generated headers, by name.
const HEADERS: &[(&str, Header)] = &[("passes", passes::glsl), ("present", present::glsl)];
type Header = fn() -> String;

const SPIRV: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/spirv.rs"));

/// The name of a shader's second compilation, for devices with small texel buffers: see
/// `texels.glsl`. A specialisation constant in its place made the SPIR-V five times as large.
pub fn by_address(name: &str) -> String {
    format!("by_address.{name}")
}

/// The compiled form of a file in `glsl/`, such as `depth.comp`.
pub fn spirv(name: &str) -> Option<&'static [u8]> {
    let found = SPIRV.iter().find(|(known, _)| *known == name);
    found.map(|(_, code)| *code)
}
