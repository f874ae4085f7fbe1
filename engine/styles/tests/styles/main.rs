//! Styles as their authors write them, on scenes whose right answers are known.

mod chaining;
mod fills;
mod functions;
mod manual;
mod mistakes;
mod operators;
mod rules;
mod safety;
mod scenes;
mod shaders;
mod tone;
