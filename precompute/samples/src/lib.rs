//! Generated models: the built-in samples, and shapes with known answers.
