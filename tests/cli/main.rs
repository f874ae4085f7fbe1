//! End-to-end tests, through the built program. A module for each topic.

mod batches;
mod cache;
mod cameras;
#[cfg(target_os = "linux")]
mod coherence;
mod curves;
mod desktop;
mod device;
mod display;
mod docs;
mod figures;
mod formats;
mod ink;
mod library;
mod manual;
mod models;
mod motion;
mod options;
mod pages;
mod parts;
mod passes;
mod running;
mod scenes;
mod sheets;
mod step;
mod stress;
mod styles;
mod support;
mod survival;
mod usage;
mod viewer;
mod watch;
