//! Words for the terminal.

use std::fmt::Display;
use std::io::{self, Write};

/// Such as "1 part" and "3 parts".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A name from a file, which must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A line on standard error, after the time. A log that cannot be written, as on a full disk, is
/// no reason to stop.
pub fn log(line: impl Display) {
    let line = format!("{} {line}\n", chrono::Local::now().format("%H:%M:%S%.3f"));
    _ = io::stderr().write_all(line.as_bytes());
}
