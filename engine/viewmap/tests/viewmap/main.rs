//! The view map against mathematics and against brute-force ray casting.

mod graph;
mod properties;
mod random_scenes;
mod ray_casting;
mod scenes;
mod selected;
mod smooth;
