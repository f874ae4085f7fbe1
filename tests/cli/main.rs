//! End-to-end tests, through the built program. A module for each topic.

mod cache;
mod running;
mod support;
mod usage;
mod watch;
