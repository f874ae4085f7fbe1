//! The drypoint command line.
