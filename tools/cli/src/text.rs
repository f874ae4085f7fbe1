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

/// A message on standard error. One that cannot be written, as on a full disk, is no reason to
/// stop. It may quote a file, so its lines are made [`printable`].
pub fn say(message: impl Display) {
    let message = message.to_string().replace('\t', "    ");
    let lines: String = message.lines().map(|line| printable(line) + "\n").collect();
    _ = io::stderr().write_all(lines.as_bytes());
}

/// A message after the time, for the commands that run until they are stopped.
pub fn log(message: impl Display) {
    let time = chrono::Local::now().format("%H:%M:%S%.3f");
    say(format_args!("{time} {message}"));
}
