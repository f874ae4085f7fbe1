//! Brings `shaders/spirv` up to date with `shaders/glsl`.

use drypoint_shaders::source::{Source, folder};

fn main() -> anyhow::Result<()> {
    for source in Source::all(folder())? {
        if !source.is_compiled(folder()) {
            source.save_compiled(folder(), &drypoint_shader_compiler::compile(&source)?)?;
            eprintln!("compiled {}", source.name);
        }
    }
    Ok(())
}
