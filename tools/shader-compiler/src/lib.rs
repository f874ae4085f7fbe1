//! Compiles drypoint's GLSL to the committed SPIR-V.
