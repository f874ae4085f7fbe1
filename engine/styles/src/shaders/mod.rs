//! Shaders: what gives a stroke its width, its colour and its final shape.

pub(crate) mod attributes;
pub(crate) mod displace;
pub(crate) mod ends;
pub(crate) mod figures;
pub(crate) mod fit;
pub(crate) mod hatch;
mod shader;
pub(crate) mod smooth;

pub(crate) use shader::Shader;
