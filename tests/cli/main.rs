//! End-to-end tests, through the built program. A module for each topic.

mod batches;
mod cache;
mod cameras;
mod display;
mod formats;
mod guides;
mod manual;
mod models;
mod pages;
mod parts;
mod passes;
mod running;
mod stress;
mod styles;
mod support;
mod usage;
mod viewer;
mod watch;
