//! Daemons, viewers and renders on one small store, while the model is rewritten, entries are
//! damaged, and processes are killed. Every drawing must be a whole and current one.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::{self, sleep};
use std::time::Duration;

use crate::display::Window;
use crate::running::Running;
use crate::support::{Outcome, Sandbox};
use crate::viewer::ring;

const VERSIONS: usize = 5;
const CAMERA: &str = "--size 240x320 --eye 3,-12,20 --target 0,0,0";
const RENDERS: usize = 60;
const LOOKS: usize = 12;

/// The same sequence in every run; the interleaving is the system's.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn pause(&mut self, most_ms: usize) {
        sleep(Duration::from_millis(self.below(most_ms) as u64));
    }
}

/// Ends the helpers' loops, even if an assertion fails.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

fn save(sandbox: &Sandbox, number: usize) {
    let draft = sandbox.write("models/draft", ring((number % VERSIONS) as u32));
    fs::rename(draft, sandbox.path("models/ring.ply")).unwrap();
}

/// As a failing disk would leave an entry; or takes it away.
fn damage(sandbox: &Sandbox, dice: &mut Dice) -> Option<()> {
    let entries = fs::read_dir(sandbox.cache().join("entries")).ok()?;
    let path = entries.flatten().nth(dice.below(12))?.path();
    let mut bytes = fs::read(&path).ok().filter(|bytes| !bytes.is_empty())?;
    let place = dice.below(bytes.len());
    match dice.below(3) {
        0 => return fs::remove_file(path).ok(),
        1 => bytes.truncate(place),
        _ => bytes[place] ^= 0x10,
    }
    let copy = sandbox.cache().join("damaged");
    fs::write(&copy, bytes)
        .and_then(|()| fs::rename(copy, path))
        .ok()
}

#[test]
fn no_one_sees_a_wrong_or_partial_drawing() {
    let (sandbox, calm) = (&Sandbox::new(), Sandbox::new());
    let render = |out: &str| format!("render models/ring.ply {CAMERA} --style plain -o {out}");
    let right: [_; VERSIONS] = std::array::from_fn(|number| {
        save(&calm, number);
        calm.ok(&render("right.json"));
        calm.ok(&format!("render models/ring.ply {CAMERA} -o right.png"));
        (calm.read("right.json"), calm.picture("right.png"))
    });
    let command = |line: &str| -> Command {
        let mut command = sandbox.command(line);
        command.env("DRYPOINT_CACHE_MB", "1");
        command
    };
    // The last save that is finished. The one after may be in place already.
    let (saved, is_over) = (&AtomicUsize::new(0), &AtomicBool::new(false));
    save(sandbox, 0);

    let vandal = |dice: &mut Dice| {
        damage(sandbox, dice);
        dice.pause(60);
    };
    let killed = |line: String, most_ms| {
        move |dice: &mut Dice| {
            let _victim = Running::start(&mut command(&line));
            dice.pause(most_ms);
        }
    };
    let (daemon, victim) = (
        killed("watch models".into(), 700),
        killed(render("killed.json"), 80),
    );
    let view = format!("view models/ring.ply {CAMERA}");

    thread::scope(|scope| {
        let _stop = Stop(is_over);
        let troubles: [&(dyn Fn(&mut Dice) + Sync); 4] = [&vandal, &daemon, &daemon, &victim];
        for (seed, trouble) in (0..).zip(troubles) {
            scope.spawn(move || {
                let mut dice = Dice(seed);
                while !is_over.load(SeqCst) {
                    trouble(&mut dice);
                }
            });
        }
        let renders = scope.spawn(|| {
            for _ in 0..RENDERS {
                let first = saved.load(SeqCst);
                Outcome::of(&mut command(&render("out.json"))).succeeded();
                let (drawn, mut current) =
                    (sandbox.read("out.json"), first..saved.load(SeqCst) + 2);
                assert!(current.any(|number| right[number % VERSIONS].0 == drawn));
                if let Ok(left) = fs::read(sandbox.path("killed.json")) {
                    assert!(right.iter().any(|(strokes, _)| *strokes == left));
                }
            }
        });

        let (mut window, mut dice) = (Window::of(&mut command(&view)), Dice(9));
        for look in 1..=LOOKS {
            for _ in 0..3 {
                save(sandbox, saved.load(SeqCst) + 1);
                saved.fetch_add(1, SeqCst);
                dice.pause(50);
            }
            if look % 5 == 0 {
                window.restart(&mut command(&view));
            }
            window.shows(&right[saved.load(SeqCst) % VERSIONS].1);
        }
        while !renders.is_finished() {
            save(sandbox, saved.load(SeqCst) + 1);
            saved.fetch_add(1, SeqCst);
            dice.pause(150);
        }
    });
}
