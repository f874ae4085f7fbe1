//! Programmable styles in Luau, from a view map to strokes.
