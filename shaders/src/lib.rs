//! GLSL, its SPIR-V, and the structs and constants shared with the host.
