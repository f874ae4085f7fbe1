//! Running and timing, for every topic.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use tempfile::TempDir;

pub use crate::table::Against;
use crate::table::Table;

pub struct Bench {
    pub table: Table,
    scratch: TempDir,
}

impl Bench {
    pub fn new() -> Self {
        Self {
            table: Table::default(),
            scratch: TempDir::new().expect("a scratch folder"),
        }
    }

    pub fn row(&mut self, work: impl Into<String>, ours: Duration, against: Against) {
        self.table.time(work.into(), ours, against);
    }

    /// Of the rows that `add` adds, the short table shows the worst, and any that miss.
    pub fn group(&mut self, add: impl FnOnce(&mut Self)) {
        let first = self.table.len();
        add(self);
        self.table.fold_from(first);
    }

    /// Says under the table what is missing from it, and why.
    pub fn skip(&mut self, reason: String) {
        self.table.skip(reason);
    }

    /// A file in the folder that `DRYPOINT_MODELS` names. Its absence is noted under the table.
    pub fn model(&mut self, name: &str) -> Option<PathBuf> {
        let path = env::var_os("DRYPOINT_MODELS").map(|folder| PathBuf::from(folder).join(name));
        let path = path.and_then(|path| path.canonicalize().ok());
        if path.is_none() {
            self.skip(format!(
                "{name}: not in the folder that DRYPOINT_MODELS names"
            ));
        }
        path
    }

    /// The path of a peer, from an environment variable. Its absence is noted under the table.
    pub fn peer(&mut self, variable: &str) -> Option<PathBuf> {
        let path = env::var_os(variable).map(PathBuf::from);
        if path.is_none() {
            self.skip(format!("the peer in {variable}, which is not set"));
        }
        path
    }

    /// A path in the scratch folder, where drypoint runs.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn empty_cache(&self) {
        if self.path("cache").exists() {
            fs::remove_dir_all(self.path("cache")).expect("the cache is ours");
        }
    }

    /// drypoint with the words of `line`, and a cache of its own.
    pub fn drypoint(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_drypoint"));
        command.args(line.split_whitespace());
        command.current_dir(self.scratch.path());
        command.env("DRYPOINT_CACHE", self.path("cache"));
        command
    }

    /// The whole process, once it has filled the cache.
    pub fn warm(&self, line: &str) -> Duration {
        let once = || time(|| run(&mut self.drypoint(line)));
        once();
        typical(once)
    }

    /// The whole process, from an empty cache.
    pub fn cold(&self, line: &str) -> Duration {
        typical(|| {
            self.empty_cache();
            time(|| run(&mut self.drypoint(line)))
        })
    }

    /// The median frame of `drypoint profile` with these words.
    pub fn frame(&self, words: &str) -> Duration {
        let report = run(&mut self.drypoint(&format!("profile --json {words}")));
        let report: serde_json::Value = serde_json::from_str(&report).expect("profile prints JSON");
        let ms = report["frame_ms"]["median"].as_f64();
        Duration::from_secs_f64(ms.expect("profile gives a median") / 1e3)
    }

    /// The process's peak resident bytes, where the system shows them in /proc.
    pub fn peak(&self, line: &str) -> Option<u64> {
        let mut command = self.drypoint(line);
        let child = command.stderr(Stdio::null()).stdout(Stdio::null()).spawn();
        let mut child = child.expect("drypoint starts");
        let mut peak = None;
        while child.try_wait().expect("it is our child").is_none() {
            let status = fs::read_to_string(format!("/proc/{}/status", child.id()));
            let status = status.unwrap_or_default();
            let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
            let kib = line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok());
            peak = peak.max(kib);
            std::thread::sleep(Duration::from_micros(500));
        }
        peak.map(|kib| kib << 10)
    }
}

/// Runs a command that must succeed, and returns its standard output.
pub fn run(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed: {said}");
    String::from_utf8_lossy(&output.stdout).into()
}

pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

/// The median time of `work` over `runs`, after one run to warm up.
pub fn median<T>(runs: usize, mut work: impl FnMut() -> T) -> Duration {
    work();
    middle((0..runs).map(|_| time(&mut work)))
}

/// The median of as many measurements as fit in a short while, so that slow work is run only once.
pub fn typical(mut measure: impl FnMut() -> Duration) -> Duration {
    const WHILE: Duration = Duration::from_millis(300);
    const MOST_RUNS: usize = 9;
    let start = Instant::now();
    let mut times = vec![measure()];
    while times.len() < MOST_RUNS && start.elapsed() < WHILE {
        times.push(measure());
    }
    middle(times)
}

/// The median of some times.
pub fn middle(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times = Vec::from_iter(times);
    times.sort();
    times[times.len() / 2]
}
