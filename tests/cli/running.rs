//! A process that goes on while a test acts on it, and ends with the test.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// Only a failing test waits so long.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let (tell, lines) = mpsc::channel();
        thread::spawn(move || {
            stderr
                .lines()
                .map_while(Result::ok)
                .try_for_each(|l| tell.send(l))
        });
        Self { child, lines }
    }

    /// Reads standard error up to the next line that holds `words`.
    #[track_caller]
    pub fn wait_for(&self, words: &str) -> String {
        let (deadline, mut others) = (Instant::now() + PATIENCE, Vec::new());
        let left = || deadline.saturating_duration_since(Instant::now());
        while let Ok(line) = self.lines.recv_timeout(left()) {
            if line.contains(words) {
                return line;
            }
            others.push(line);
        }
        panic!("no line holds {words:?}:\n{}", others.join("\n"));
    }

    /// By its name, such as TERM.
    pub fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &line])
                .status()
                .unwrap()
                .success()
        );
    }

    /// Waits for the end, and asserts that it was a good one.
    #[track_caller]
    pub fn succeeds(&mut self) {
        let status = self.child.wait().unwrap();
        let said: Vec<_> = self.lines.try_iter().collect();
        assert!(status.success(), "{status}: {}", said.join("\n"));
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Waits for the end, and gives the exit status.
    pub fn status(mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }

    /// What Linux says of it, in the file of this name.
    pub fn about(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.child.id()).into()
    }

    /// The processor time that it takes in the next second, in hundredths.
    pub fn busyness(&self) -> u64 {
        let ticks = || -> u64 {
            let stat = fs::read_to_string(self.about("stat")).unwrap();
            let user_and_system = stat.split(' ').skip(13).take(2);
            user_and_system.map(|n| n.parse::<u64>().unwrap()).sum()
        };
        let before = ticks();
        thread::sleep(Duration::from_secs(1));
        ticks() - before
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Starts Xvfb with its screen in `folder`, and gives its `DISPLAY`.
pub fn x_server(size: &str, folder: &Path) -> (Running, String) {
    let words = format!("-displayfd 2 -screen 0 {size}x24 -nocursor -noreset -nolisten tcp -fbdir");
    let server = Running::start(Command::new("Xvfb").args(words.split(' ')).arg(folder));
    loop {
        if let Ok(number) = server.wait_for("").parse::<u32>() {
            return (server, format!(":{number}"));
        }
    }
}
