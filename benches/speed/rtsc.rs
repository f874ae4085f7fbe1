//! rtsc, Princeton's line viewer, unmodified and driven from outside: by its keys and its camera
//! file, under Xvfb and so on llvmpipe. `DRYPOINT_RTSC` is the path of its program.

use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use glam::DMat4;

use crate::bench::{Bench, run};

pub const SIZE: [u32; 2] = [1920, 1080];
/// The strip of options under its picture, in pixels.
const STRIP: u32 = 32;
const PATIENCE: Duration = Duration::from_secs(60);

/// Its vertical field of view at [`SIZE`], in radians: the diagonal spans 0.7 at unit distance.
pub fn field_of_view() -> f64 {
    let [width, height] = SIZE.map(f64::from);
    2.0 * (0.35 * height / width.hypot(height)).atan()
}

/// A process that ends when this is dropped.
struct Process(Child);

impl Process {
    fn start(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::null()).spawn();
        Self(child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The program, and a display for it.
pub struct Rtsc {
    program: PathBuf,
    display: String,
    _server: Process,
}

impl Rtsc {
    pub fn find(bench: &mut Bench) -> Option<Self> {
        let program = bench.peer("DRYPOINT_RTSC")?.canonicalize();
        let program = program.expect("DRYPOINT_RTSC names a file");
        let screen = format!("{}x{}x24", SIZE[0], SIZE[1] + STRIP);
        // Not the tests' server: its screen is a file, which might slow rtsc's frames.
        let mut server = Process::start(
            Command::new("Xvfb")
                .args("-displayfd 1 -nolisten tcp -noreset -screen 0".split(' '))
                .arg(screen)
                .stdout(Stdio::piped()),
        );
        let mut lines = BufReader::new(server.0.stdout.as_mut()?).lines();
        let number = lines.next().and_then(Result::ok).expect("Xvfb starts");
        Some(Self {
            program,
            display: format!(":{number}"),
            _server: server,
        })
    }

    /// Starts it on a model, and waits until it has loaded it and precomputed.
    pub fn open(&self, model: &Path) -> Window<'_> {
        let (mut reader, writer) = io::pipe().expect("a pipe");
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                let _ = sender.send(String::from_utf8_lossy(&bytes[..count]).into_owned());
            }
        });
        let start = Instant::now();
        let process = Process::start(
            Command::new(&self.program)
                .arg(model)
                .arg(format!("+{},{}", SIZE[0], SIZE[1] + STRIP))
                .current_dir(model.parent().expect("a model lies in a folder"))
                .env("DISPLAY", &self.display)
                // It runs as it would by itself, without our setting.
                .env_remove("LP_NUM_THREADS")
                .stdout(writer.try_clone().expect("a pipe"))
                .stderr(writer),
        );
        let mut window = Window {
            start_up: Duration::ZERO,
            display: &self.display,
            model: model.to_owned(),
            output,
            unread: String::new(),
            _process: process,
        };
        window.read_until("Computing dcurv... Done.");
        window.start_up = start.elapsed();
        window
    }
}

pub struct Window<'a> {
    /// To the end of its precompute. Opening the window and the first frame are not counted.
    pub start_up: Duration,
    display: &'a str,
    model: PathBuf,
    output: Receiver<String>,
    unread: String,
    _process: Process,
}

impl Window<'_> {
    /// Adds ridges and valleys to its contours and suggestive contours, and sees that they show.
    pub fn add_ridges_and_valleys(&mut self) {
        self.next_frame();
        let mut ink = self.ink();
        for key in ["ctrl+r", "ctrl+v"] {
            self.press(key);
            self.next_frame();
            let before = std::mem::replace(&mut ink, self.ink());
            assert!(ink > before, "{key} added no lines to rtsc's picture");
        }
    }

    /// Draws one frame with this map from the model's space to the eye's, and returns rtsc's own
    /// time for it. That ends after the buffer swap, in which llvmpipe finishes the picture.
    pub fn frame(&mut self, to_eye: DMat4) -> Duration {
        let rows = [0, 1, 2, 3].map(|row| to_eye.row(row));
        let rows = rows.map(|row| format!("{} {} {} {}\n", row.x, row.y, row.z, row.w));
        fs::write(self.model.with_extension("xf"), rows.concat()).expect("a camera file");
        self.press("space");
        self.next_frame()
    }

    /// The darkness of its own screenshot, summed. The picture must be [`SIZE`].
    fn ink(&mut self) -> u64 {
        self.press("I");
        self.read_until("Saving image ");
        let name = self.read_until("... Done.");
        self.next_frame();
        let picture = fs::read(self.model.with_file_name(name)).expect("rtsc saved its picture");
        let header = format!("P6\n{} {}\n255\n", SIZE[0], SIZE[1]);
        let samples = picture.strip_prefix(header.as_bytes());
        let samples = samples.expect("rtsc's picture has the size that we draw");
        samples.iter().map(|&sample| u64::from(!sample)).sum()
    }

    /// With no window manager, keys go to the window under the pointer.
    fn press(&self, key: &str) {
        run(Command::new("xdotool")
            .args(["mousemove", "100", "100", "key", key])
            .env("DISPLAY", self.display));
    }

    fn next_frame(&mut self) -> Duration {
        self.read_until("Elapsed time: ");
        let ms: f64 = self.read_until(" msec.").parse().expect("a frame's time");
        Duration::from_secs_f64(ms / 1e3)
    }

    /// What it prints before `words`.
    fn read_until(&mut self, words: &str) -> String {
        loop {
            if let Some((before, after)) = self.unread.split_once(words) {
                let before = before.to_owned();
                self.unread = after.to_owned();
                return before;
            }
            match self.output.recv_timeout(PATIENCE) {
                Ok(more) => self.unread += &more,
                Err(_) => panic!("rtsc did not say {words:?}, but {:?}", self.unread),
            }
        }
    }
}
