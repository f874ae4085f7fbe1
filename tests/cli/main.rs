//! End-to-end tests, through the built program. A module for each topic.

mod batches;
mod cache;
mod cameras;
mod formats;
mod guides;
mod manual;
mod models;
mod pages;
mod parts;
mod running;
mod styles;
mod support;
mod usage;
mod watch;
