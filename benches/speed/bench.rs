//! Timing, inputs and the table, for every topic.

#![allow(dead_code, reason = "each topic uses its own share")]

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// What a time is held against.
#[derive(Clone, Copy)]
pub enum Against {
    /// It should take no longer than this.
    Goal(Duration),
    /// It should be `lead` times faster than the peer.
    Peer {
        name: &'static str,
        time: Duration,
        lead: f64,
    },
    Nothing,
}

struct Row {
    work: String,
    ours: Duration,
    against: Against,
}

impl Row {
    /// The time allowed over ours: below 1 falls short.
    fn margin(&self) -> f64 {
        match self.against {
            Against::Goal(goal) => goal.div_duration_f64(self.ours),
            Against::Peer { time, lead, .. } => time.div_duration_f64(self.ours) / lead,
            Against::Nothing => f64::INFINITY,
        }
    }
}

pub struct Bench {
    scratch: TempDir,
    rows: Vec<Row>,
    not_measured: Vec<String>,
}

impl Bench {
    pub fn new() -> Self {
        Self {
            scratch: TempDir::new().expect("a scratch folder"),
            rows: Vec::new(),
            not_measured: Vec::new(),
        }
    }

    pub fn row(&mut self, work: impl Into<String>, ours: Duration, against: Against) {
        let work = work.into();
        self.rows.push(Row {
            work,
            ours,
            against,
        });
    }

    /// Says under the table what is missing from it, and why.
    pub fn skip(&mut self, reason: String) {
        if !self.not_measured.contains(&reason) {
            self.not_measured.push(reason);
        }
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
            std::fs::remove_dir_all(self.path("cache")).expect("the cache is ours");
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

    pub fn print(&mut self) {
        self.rows.sort_by(|a, b| a.margin().total_cmp(&b.margin()));
        println!("| Work | Ours | Peer or goal | Ratio | Wanted |\n|---|---|---|---|---|");
        for row in &self.rows {
            let (name, time, lead) = match row.against {
                Against::Goal(time) => ("goal", time, 1.0),
                Against::Peer { name, time, lead } => (name, time, lead),
                Against::Nothing => {
                    println!("| {} | {:.2?} | | | |", row.work, row.ours);
                    continue;
                }
            };
            let ratio = time.div_duration_f64(row.ours);
            let verdict = if ratio >= lead { "met" } else { "MISSED" };
            println!(
                "| {} | {:.2?} | {name}, {time:.2?} | {ratio:.2}x | {lead:.2}x, {verdict} |",
                row.work, row.ours
            );
        }
        for reason in &self.not_measured {
            println!("Not measured: {reason}");
        }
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

/// The median of some times.
pub fn middle(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times = Vec::from_iter(times);
    times.sort();
    times[times.len() / 2]
}
