//! Debian's `libshaderc_combined.a` is not combined: it needs glslang and SPIRV-Tools beside it.

use std::{env, path::Path};

const DEBIAN_PIECES: [&str; 8] = [
    "glslang",
    "MachineIndependent",
    "OSDependent",
    "OGLCompiler",
    "GenericCodeGen",
    "SPIRV",
    "SPIRV-Tools-opt",
    "SPIRV-Tools",
];

fn main() {
    println!("cargo::rerun-if-env-changed=SHADERC_LIB_DIR");
    let arch = env::var("CARGO_CFG_TARGET_ARCH").unwrap_or_default();
    let folder = format!("/usr/lib/{arch}-linux-gnu");
    let is_there = |name: &str| Path::new(&folder).join(format!("lib{name}.a")).exists();
    if env::var_os("SHADERC_LIB_DIR").is_none() && is_there("shaderc_combined") {
        println!("cargo::rustc-link-search=native={folder}");
        for piece in DEBIAN_PIECES.into_iter().filter(|piece| is_there(piece)) {
            println!("cargo::rustc-link-lib=static:-bundle={piece}");
        }
        println!("cargo::rustc-link-lib=stdc++");
    }
}
