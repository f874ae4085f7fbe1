//! Lists the committed SPIR-V, so that a new shader needs no entry anywhere.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=spirv");
    let mut rows = Vec::new();
    for entry in fs::read_dir("spirv")? {
        let file = entry?.file_name();
        if let Some(name) = file.to_string_lossy().strip_suffix(".spv") {
            rows.push(format!(
                "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/spirv/{name}.spv\"))),"
            ));
        }
    }
    rows.sort();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(
        Path::new(&out).join("spirv.rs"),
        format!("&[{}]", rows.concat()),
    )
}
