//! An X server of a test's own, and drypoint's window on it.

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::running::{PATIENCE, Running, x_server};
use crate::support::{Outcome, Picture, Sandbox};

pub struct Window {
    pub viewer: Running,
    pub display: String,
    /// The Wayland compositor, if there is one, and then the X server.
    _servers: Vec<Running>,
    /// xdotool's commands that find the window, and see that keys reach it.
    find: &'static str,
    /// The server keeps its screen in a file here.
    folder: TempDir,
}

impl Window {
    /// Runs `drypoint view` with these words. With no window manager, it is at the top left.
    pub fn open(sandbox: &Sandbox, words: &str) -> Self {
        Self::of(&mut sandbox.command(&format!("view {words}")))
    }

    pub fn of(view: &mut Command) -> Self {
        let folder = TempDir::new().unwrap();
        let (server, display) = x_server("1024x900", folder.path());
        Self {
            viewer: Self::start(view, &display),
            display,
            _servers: vec![server],
            find: "search --sync --name --class drypoint windowfocus --sync",
            folder,
        }
    }

    /// The viewer fills the screen of a Wayland compositor, which is itself a window of `size` on
    /// the X server, and takes its input from there.
    pub fn on_wayland(view: &mut Command, [width, height]: [u32; 2]) -> Self {
        let folder = TempDir::new().unwrap();
        let (server, display) = x_server(&format!("{width}x{height}"), folder.path());
        let mut weston = Command::new("weston");
        weston.args(["--backend=x11-backend.so", "--shell=kiosk-shell.so"]);
        weston.args(["--use-pixman", "--no-config", "--socket=wayland"]);
        weston.args([format!("--width={width}"), format!("--height={height}")]);
        weston.env("DISPLAY", &display);
        let compositor = Running::start(weston.env("XDG_RUNTIME_DIR", folder.path()));
        compositor.wait_for("kiosk-shell.so'");
        view.env("XDG_RUNTIME_DIR", folder.path());
        Self {
            viewer: Running::start(view.env("WAYLAND_DISPLAY", "wayland").env_remove("DISPLAY")),
            display,
            _servers: vec![compositor, server],
            // Keys go to the window under the pointer. If X's focus is moved, Weston now and then
            // takes the keyboard from its client and never gives it back.
            find: "search --sync --class Weston",
            folder,
        }
    }

    fn start(view: &mut Command, display: &str) -> Running {
        Running::start(view.env("DISPLAY", display).env_remove("WAYLAND_DISPLAY"))
    }

    /// Kills the viewer, and starts another on the same screen.
    pub fn restart(&mut self, view: &mut Command) {
        self.viewer.signal("KILL");
        self.viewer = Self::start(view, &self.display);
    }

    /// Runs xdotool's commands, in which the window is `%1`.
    #[track_caller]
    pub fn xdotool(&self, words: &str) {
        let mut command = Command::new("xdotool");
        command.env("DISPLAY", &self.display);
        command.args(self.find.split(' '));
        Outcome::of(command.args(words.split_whitespace())).succeeded();
    }

    /// Keys are sent as from a keyboard, and not to a window that xdotool has found.
    pub fn press(&self, keys: &str) {
        self.xdotool("");
        let mut command = Command::new("xdotool");
        command.env("DISPLAY", &self.display).arg("key");
        Outcome::of(command.args(keys.split(' '))).succeeded();
    }

    /// The top left corner of the screen.
    pub fn screenshot(&self, width: usize, height: usize) -> Picture {
        let xwd = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let field = |n: usize| u32::from_be_bytes(xwd.as_chunks().0[n]) as usize;
        let (header_bytes, row_bytes, colors) = (field(0), field(12), field(19));
        let rows = xwd[header_bytes + 12 * colors..]
            .chunks(row_bytes)
            .take(height);
        let pixels = rows.flat_map(|row| &row.as_chunks().0[..width]);
        Picture {
            width,
            height,
            pixels: pixels.map(|&[b, g, r, _]| [r, g, b, 255]).collect(),
        }
    }

    /// Looks until the corner of the screen is as `is_right` wants it.
    #[track_caller]
    pub fn wait_until(&self, size: &Picture, is_right: impl Fn(&Picture) -> bool) -> Picture {
        eventually(|| Some(self.screenshot(size.width, size.height)).filter(&is_right))
    }

    #[track_caller]
    pub fn shows(&self, wanted: &Picture) {
        assert!(!wanted.ink().is_empty(), "any blank window would do");
        self.wait_until(wanted, |shot| are_alike(shot, wanted));
    }
}

/// Looks until there is something to see.
#[track_caller]
pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(seen) = look() {
            return seen;
        }
        assert!(start.elapsed() < PATIENCE, "it was never seen");
        sleep(Duration::from_millis(40));
    }
}

/// But for the odd pixel, which the rounding of a camera's digits may change.
pub fn are_alike(a: &Picture, b: &Picture) -> bool {
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).any(|k| a[k].abs_diff(b[k]) > 48);
    a.pixels.iter().zip(&b.pixels).filter(differs).count() <= 12
}
