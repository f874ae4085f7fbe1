//! The real-time passes of importance-based line drawing.
