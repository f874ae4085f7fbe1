//! A folder with a cache of its own to run the program in, and readers of what it writes.

use std::ffi::OsStr;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;

use glam::{DVec2, DVec3};
use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox {
    folder: TempDir,
    cache: TempDir,
}

/// What a finished process left.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output();
        let output = output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        Self {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Asserts the exit status, and that standard error holds `words`.
    #[track_caller]
    pub fn failed(self, status: i32, words: &str) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        self.said(words)
    }

    #[track_caller]
    pub fn said(self, words: &str) -> Self {
        assert!(
            self.stderr.contains(words),
            "no {words:?} in: {}",
            self.stderr
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect("standard output is JSON")
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            cache: TempDir::new().unwrap(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn cache(&self) -> &Path {
        self.cache.path()
    }

    /// Any program, set up to run in the sandbox. A Vulkan validation message makes drypoint fail.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path());
        command.env("DRYPOINT_CACHE", self.cache());
        command.env("DRYPOINT_VALIDATION", "1");
        command
    }

    /// drypoint with the words of `line`, which is split at white space.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_drypoint"));
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Outcome {
        self.run(line).succeeded()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    }

    /// The strokes of a JSON drawing.
    #[track_caller]
    pub fn strokes(&self, name: &str) -> Vec<Stroke> {
        let drawing = self.json(name);
        let strokes = drawing["strokes"].as_array().unwrap();
        strokes.iter().map(Stroke::from_json).collect()
    }

    #[track_caller]
    pub fn picture(&self, name: &str) -> Picture {
        Picture::decode(&self.read(name))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    pub kind: String,
    pub layer: String,
    pub part: Option<String>,
    pub points: Vec<DVec2>,
    pub widths: Vec<f64>,
}

impl Stroke {
    fn from_json(stroke: &Value) -> Self {
        let points: Vec<[f64; 2]> = serde_json::from_value(stroke["points"].clone()).unwrap();
        let text = |key: &str| stroke[key].as_str().map(str::to_owned);
        Self {
            kind: text("kind").unwrap(),
            layer: text("layer").unwrap(),
            part: text("part"),
            points: points.into_iter().map(DVec2::from).collect(),
            widths: serde_json::from_value(stroke["widths"].clone()).unwrap(),
        }
    }

    pub fn length(&self) -> f64 {
        self.points.windows(2).map(|p| p[0].distance(p[1])).sum()
    }
}

/// The summed length of `strokes`, in pixels.
pub fn ink_length<'a>(strokes: impl IntoIterator<Item = &'a Stroke>) -> f64 {
    strokes.into_iter().map(Stroke::length).sum()
}

/// The box round `strokes`.
pub fn bounds_of(strokes: &[Stroke]) -> [DVec2; 2] {
    let points = strokes.iter().flat_map(|stroke| &stroke.points);
    points.fold(
        [DVec2::INFINITY, DVec2::NEG_INFINITY],
        |[low, high], &point| [low.min(point), high.max(point)],
    )
}

/// A PNG as 8-bit RGBA.
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    pub fn decode(bytes: &[u8]) -> Self {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut samples).unwrap();
        let pixel = |samples: &[u8]| match *samples {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            [r, g, b] => [r, g, b, 255],
            _ => samples.try_into().unwrap(),
        };
        Self {
            width: info.width as usize,
            height: info.height as usize,
            pixels: samples
                .chunks(info.color_type.samples())
                .map(pixel)
                .collect(),
        }
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 4] {
        self.pixels[y * self.width + x]
    }

    /// Whether the pixel is dark when the picture lies on white paper.
    pub fn is_ink(&self, x: usize, y: usize) -> bool {
        let [r, g, b, alpha] = self.at(x, y).map(u32::from);
        (255 - (r + g + b) / 3) * alpha / 255 > 95
    }

    pub fn ink(&self) -> Vec<(usize, usize)> {
        let all = (0..self.height).flat_map(|y| (0..self.width).map(move |x| (x, y)));
        all.filter(|&(x, y)| self.is_ink(x, y)).collect()
    }

    /// The share of either picture's ink that has none of the other's within `reach` pixels,
    /// whichever is greater. Both must have ink.
    pub fn mismatch(&self, other: &Self, reach: usize) -> f64 {
        assert_eq!((self.width, self.height), (other.width, other.height));
        let around = |at: usize, end: usize| at.saturating_sub(reach)..end.min(at + reach + 1);
        let stray = |from: &Self, to: &Self| {
            let ink = from.ink();
            assert!(!ink.is_empty(), "a picture is blank");
            let is_matched = |&&(x, y): &&(usize, usize)| {
                around(y, to.height).any(|y| around(x, to.width).any(|x| to.is_ink(x, y)))
            };
            1.0 - ink.iter().filter(is_matched).count() as f64 / ink.len() as f64
        };
        stray(self, other).max(stray(other, self))
    }
}

/// A box from `low` to `high` as OBJ text. Indices are relative, so boxes can be concatenated.
pub fn box_obj(low: [f64; 3], high: [f64; 3]) -> String {
    let corner = |bits: u8| {
        let pick = |axis: usize| [low, high][usize::from(bits >> axis & 1)][axis];
        let DVec3 { x, y, z } = DVec3::new(pick(0), pick(1), pick(2));
        format!("v {x} {y} {z}\n")
    };
    let faces = "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\n\
                 f -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
    (0..8).map(corner).collect::<String>() + faces
}
