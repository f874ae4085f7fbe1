//! End-to-end tests, through the built program. A module for each topic.

mod support;
mod usage;
