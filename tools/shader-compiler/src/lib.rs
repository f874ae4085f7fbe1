//! Compiles drypoint's GLSL to the committed SPIR-V.

use drypoint_shaders::source::Source;
use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ShaderKind, TargetEnv};

/// The SPIR-V of `source`, or the compiler's messages with file and line.
pub fn compile(source: &Source) -> Result<Vec<u8>, shaderc::Error> {
    let kind = match source.name.rsplit('.').next() {
        Some("vert") => ShaderKind::Vertex,
        Some("geom") => ShaderKind::Geometry,
        Some("frag") => ShaderKind::Fragment,
        _ => ShaderKind::Compute,
    };
    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_1 as u32);
    options.set_optimization_level(OptimizationLevel::Performance);
    options.set_warnings_as_errors();
    let compiled = Compiler::new()?.compile_into_spirv(
        &source.text,
        kind,
        &source.name,
        "main",
        Some(&options),
    )?;
    Ok(compiled.as_binary_u8().to_vec())
}
