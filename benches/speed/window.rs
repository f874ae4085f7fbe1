//! The real window under Xvfb, from outside: from its start to its first picture, and from a move
//! of the mouse to the new pixels on the screen. It needs xdotool.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::bench::{Against, Bench, middle, run};
use crate::running::{PATIENCE, Running, x_server};
use crate::scans::{CROWD, DRAGON, LARGE, PART};

const SCREEN: &str = "1600x1000";
const PICTURE: &str = "--size 1280x960";
const MOVES: u32 = 9;

/// The window presents no faster than this.
const REFRESH: Duration = Duration::from_micros(16_667);

pub fn measure(bench: &mut Bench) {
    let (_server, display) = x_server(SCREEN, &bench.path(""));
    let mut screen = File::open(bench.path("Xvfb_screen0")).expect("Xvfb keeps its screen there");
    let xdotool = |words: &str| {
        let mut command = Command::new("xdotool");
        run(command.env("DISPLAY", &display).args(words.split(' ')))
    };
    for scan in [PART, DRAGON, LARGE, CROWD] {
        if !scan.prepare(bench) {
            continue;
        }
        let (words, title) = (format!("{} {PICTURE}", scan.file), scan.title);
        let png = bench.warm(&format!("render {words} -o a.png"));
        let frame = bench.frame(&format!("{words} --frames {MOVES}"));

        let mut view = bench.drypoint(&format!("view {words}"));
        let start = Instant::now();
        let viewer = Running::start(view.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY"));
        viewer.wait_for("drew");
        let work = format!("The window's start to its full picture, warm cache: {title}");
        bench.row(work, start.elapsed(), Against::within(1.5, "a PNG", png));

        xdotool("mousemove 100 100 sleep 0.1 mousedown 1 sleep 0.1 mousemove 120 100");
        let moves = (1..=MOVES).map(|step| {
            sleep(4 * (frame + REFRESH));
            let before = middle_rows(&mut screen);
            xdotool(&format!("mousemove {} 100", 120 + 40 * step));
            let start = Instant::now();
            while middle_rows(&mut screen) == before {
                assert!(start.elapsed() < PATIENCE, "the picture never moved");
                sleep(Duration::from_micros(500));
            }
            start.elapsed()
        });
        bench.row(
            format!("The window, from a drag to new pixels: {title}"),
            middle(moves),
            Against::within(1.2, "a frame and a refresh", frame + REFRESH),
        );
        xdotool("mouseup 1");
    }
}

/// Some twenty rows across the middle of the screen, where the model is.
fn middle_rows(screen: &mut File) -> Vec<u8> {
    let mut rows = vec![0; 1 << 17];
    let half = screen.metadata().expect("the screen is a file").len() / 2;
    let read = screen.seek(SeekFrom::Start(half));
    let read = read.and_then(|_| screen.read_exact(&mut rows));
    read.expect("the screen can be read");
    rows
}
