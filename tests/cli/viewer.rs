//! The real window, under Xvfb and the validation layers. What it shows is held against what
//! `render` draws.

use std::fs::{self, File};
use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use drypoint_samples::{Encoding, torus, write_ply};

use crate::display::{Window, are_alike};
use crate::motion::{write_animated, write_slide};
use crate::support::{Outcome, Picture, Sandbox, box_obj};

pub const SIZE: &str = "--size 360x480";
pub const FIXED: &str = "--size 360x480 --eye 3,-12,20 --target 0,0,0";
/// On the rail of the first slider, near its left end.
const LEAST_DETAIL: &str = "mousemove 378 112";
/// Likewise for the `brush` style's size.
const LEAST_BRUSH: &str = "mousemove 378 231";
/// The timeline's controls, in the `plain` style.
const MIDDLE_TIME: &str = "mousemove 510 281";
const PLAY: &str = "mousemove 444 309";
const PAUSE: &str = "mousemove 577 309";

pub fn ring(number: u32) -> Vec<u8> {
    let thickness = 0.4 + 0.1 * f64::from(number);
    write_ply(&torus(2.0, thickness, 64, 40), Encoding::Binary)
}

pub fn rendered(sandbox: &Sandbox, words: &str) -> Picture {
    sandbox.ok(&format!("render {words} -o reference.png"));
    sandbox.picture("reference.png")
}

/// Asks for the command, and checks that it draws what the window shows. Gives both.
#[track_caller]
pub fn reproduced(sandbox: &Sandbox, window: &Window) -> (String, Picture) {
    window.press("c");
    let line = window.viewer.wait_for("Copied: ");
    let (_, command) = line.split_once("Copied: drypoint render ").unwrap();
    let (words, _) = command.split_once(" -o ").unwrap();
    let picture = rendered(sandbox, words);
    window.shows(&picture);
    (words.to_owned(), picture)
}

pub fn has_banner(shot: &Picture) -> bool {
    let [red, _, blue, _] = shot.at(shot.width / 2, 22);
    red > 250 && (232..240).contains(&blue)
}

#[test]
fn mouse_and_keys_move_the_camera_and_the_command_reproduces_it() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.ply", ring(4));
    let mut window = Window::open(&sandbox, &format!("ring.ply {SIZE}"));
    let mut last = rendered(&sandbox, &format!("ring.ply {SIZE}"));
    window.shows(&last);
    for gesture in [
        "mousemove 150 200 mousedown 1 mousemove 170 230 mousemove 190 250 mouseup 1",
        "mousemove 100 100 mousedown 3 mousemove 130 60 mouseup 3",
        "mousemove 120 200 click 4 click 4",
    ] {
        window.xdotool(gesture);
        last = window.wait_until(&last, |shot| !are_alike(shot, &last));
    }
    window.press("p");
    assert!(reproduced(&sandbox, &window).0.contains("--ortho"));

    window.press("1");
    let front = rendered(&sandbox, &format!("ring.ply {SIZE} --view front"));
    window.shows(&front);
    // The ring's left side comes to the middle, where its hole was.
    window.xdotool("mousemove 65 240 click --repeat 2 --delay 30 1");
    window.wait_until(&front, |shot| shot.ink().iter().all(|&(x, _)| x > 120));
    window.press("f");
    window.shows(&front);

    sleep(Duration::from_millis(500));
    assert!(window.viewer.busyness() <= 1, "a still view draws nothing");
    window.press("ctrl+q");
    window.viewer.succeeds();
}

#[test]
fn the_camera_fits_the_whole_clip_as_it_does_for_files() {
    let sandbox = Sandbox::new();
    write_slide(&sandbox);
    let words = format!("a.gltf {SIZE} --style plain");
    let second_frame = |view: &str| {
        sandbox.ok(&format!("render {words} {view} --fps 1 -o {{frame}}.png"));
        sandbox.picture("0001.png")
    };
    let window = Window::open(&sandbox, &format!("{words} --time 1"));
    window.shows(&second_frame(""));
    window.press("1");
    window.shows(&second_frame("--view front"));
}

#[test]
fn the_timeline_scrubs_plays_and_pauses_and_a_save_keeps_the_time() {
    let sandbox = Sandbox::new();
    write_slide(&sandbox);
    let words = format!("a.gltf {SIZE} --style plain --eye 4,0,9 --target 4,0,0 --ortho 16");
    let at = |time: u32| rendered(&sandbox, &format!("{words} --time {time}"));
    let window = Window::open(&sandbox, &format!("{words} --time 0"));
    let click = |control: &str| window.xdotool(&format!("{control} sleep 0.2 click 1"));
    window.shows(&at(0));
    click(MIDDLE_TIME);
    let scrubbed = at(1);
    window.shows(&scrubbed);

    let rising = [0.0, 2.0, 0.0, 8.0, 4.0, 0.0];
    write_animated(&sandbox, ("translation", "LINEAR"), &[0.0, 2.0], &rising);
    let mut last = at(1);
    assert!(!are_alike(&last, &scrubbed));
    window.shows(&last);

    click(PLAY);
    for _ in 0..3 {
        last = window.wait_until(&last, |shot| !are_alike(shot, &last));
    }
    click(PAUSE);
    let (command, paused) = reproduced(&sandbox, &window);
    sleep(Duration::from_millis(300));
    assert_eq!(reproduced(&sandbox, &window).0, command);
    assert!(are_alike(&window.screenshot(360, 480), &paused));
}

#[test]
fn the_view_is_added_to_a_figure_file_and_nothing_there_changes() {
    let sandbox = Sandbox::new();
    let old = "# My notes.\r\nmodel = 'sample:bracket'   # not this one\r\nout = '{figure}.png'\r\n\r\n\
               [defaults]\r\nhidden = 'dashed'\r\nstyle = 'technical'\r\n\r\n[[figure]]\r\nsize = '90x90' # small";
    sandbox.write("countershaft.toml", old);
    let words = "sample:countershaft --style plain --section x --section z --cutaway --uncut shaft";
    let window = Window::open(&sandbox, &format!("{words} {SIZE}"));
    let first = rendered(&sandbox, &format!("{words} {SIZE}"));
    window.shows(&first);
    window.press("Left plus");
    window.wait_until(&first, |shot| !are_alike(shot, &first));
    let (_, shown) = reproduced(&sandbox, &window);
    window.press("ctrl+d");
    window.wait_until(&shown, |shot| shot.at(2, 2) != [255; 4]);
    window.press("Return");
    window.viewer.wait_for("Saved countershaft.toml");
    let new = sandbox.text("countershaft.toml");
    assert!(new.starts_with(old) && new.matches('\n').count() == new.matches("\r\n").count());
    sandbox.ok("build countershaft.toml");
    assert!(are_alike(&sandbox.picture("figure-2.png"), &shown));
}

#[test]
fn the_slider_resizing_and_export() {
    let sandbox = Sandbox::new();
    let window = Window::open(&sandbox, &format!("sample:bracket {SIZE}"));
    let usual = rendered(&sandbox, &format!("sample:bracket {SIZE}"));
    window.shows(&usual);
    // Each folded section opens, from the last up, and the window goes on.
    window.xdotool("windowsize --sync %1 660 880");
    window.shows(&rendered(&sandbox, "sample:bracket --size 360x880"));
    for y in [572, 538, 504] {
        let before = window.screenshot(660, 880);
        window.xdotool(&format!("mousemove 420 {y} sleep 0.2 click 1"));
        let below = |shot: &Picture| (y + 20..780).map(|y| shot.at(400, y)).collect::<Vec<_>>();
        window.wait_until(&before, |shot| below(shot) != below(&before));
    }
    window.xdotool("windowsize --sync %1 660 480");
    window.shows(&usual);
    window.xdotool(&format!("{LEAST_DETAIL} sleep 0.2 click 1"));
    window.wait_until(&usual, |shot| shot.ink().len() < usual.ink().len() * 9 / 10);
    assert!(reproduced(&sandbox, &window).0.contains("--detail=0"));

    window.xdotool("windowunmap --sync %1 windowmap --sync %1 windowsize --sync %1 800 400");
    let wider = rendered(&sandbox, "sample:bracket --size 500x400 --detail 0");
    window.shows(&wider);
    window.press("t question Escape t ctrl+e");
    window.wait_until(&wider, |shot| shot.at(2, 2) != [255; 4]);
    window.press("Return");
    window.viewer.wait_for("Saved bracket.png");
    assert!(are_alike(&sandbox.picture("bracket.png"), &wider));
}

#[cfg(unix)]
#[test]
fn every_kind_of_save_appears_and_the_camera_stays() {
    let sandbox = Sandbox::new();
    let pictures = [0, 3, 6].map(|number| {
        sandbox.write("other.ply", ring(number));
        rendered(&sandbox, &format!("other.ply {FIXED}"))
    });
    let [thin, middling, thick] = &pictures;
    assert!(!are_alike(thin, middling) && !are_alike(middling, thick));
    let path = sandbox.write("out/ring.ply", ring(0));
    std::os::unix::fs::symlink(&path, sandbox.path("link.ply")).unwrap();
    let window = Window::open(&sandbox, &format!("link.ply {FIXED}"));
    window.shows(thin);

    fs::write(sandbox.path("link.ply"), ring(3)).unwrap();
    window.shows(middling);
    fs::rename(sandbox.write("out/draft", ring(6)), &path).unwrap();
    window.shows(thick);
    fs::remove_file(&path).unwrap();
    fs::write(&path, ring(0)).unwrap();
    window.shows(thin);

    let mut file = File::create(&path).unwrap();
    for piece in ring(3).chunks(40_000) {
        sleep(Duration::from_millis(200));
        assert!(are_alike(&window.screenshot(thin.width, thin.height), thin));
        file.write_all(piece).unwrap();
    }
    drop(file);
    window.shows(middling);

    fs::write(&path, &ring(6)[..5000]).unwrap();
    window.viewer.wait_for("error: link.ply");
    // The exact drawing of the last good save may still be on its way.
    let lower_half = thin.pixels.len() / 2;
    window.wait_until(thin, |shot| {
        has_banner(shot) && shot.pixels[lower_half..] == middling.pixels[lower_half..]
    });
    fs::write(&path, ring(6)).unwrap();
    window.shows(thick);

    fs::remove_dir_all(sandbox.path("out")).unwrap();
    window.wait_until(thin, has_banner);
    sandbox.write("out/ring.ply", ring(0));
    window.shows(thin);
}

#[test]
fn a_style_follows_its_file_and_outlives_a_fault() {
    let sandbox = Sandbox::new();
    sandbox.write("boxes.obj", box_obj([-2.0; 3], [2.0; 3]));
    let technical = sandbox.ok("styles show technical").stdout;
    sandbox.write("mine.luau", &technical);
    let words = format!("boxes.obj {FIXED} --style mine.luau --section x --hidden dashed");
    let window = Window::open(&sandbox, &words);
    let first = rendered(&sandbox, &words);
    window.shows(&first);

    sandbox.write("mine.luau", format!("nonsense()\n{technical}"));
    window.viewer.wait_for("mine.luau");
    window.wait_until(&first, has_banner);
    sandbox.write("mine.luau", sandbox.ok("styles show blueprint").stdout);
    let second = rendered(&sandbox, &words);
    assert!(!are_alike(&first, &second));
    window.shows(&second);

    sandbox.write("mine.luau", "nonsense(");
    window.wait_until(&first, has_banner);
    window.press("Left");
    let paper = second.at(4, 470);
    let is_turned = |shot: &Picture| shot.pixels[360 * 240..] != second.pixels[360 * 240..];
    window.wait_until(&first, |shot| is_turned(shot) && shot.at(4, 470) == paper);
}

#[test]
fn a_styles_slider_sets_its_parameter() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.ply", ring(4));
    let words = format!("ring.ply {FIXED} --style brush");
    let window = Window::open(&sandbox, &words);
    let usual = rendered(&sandbox, &words);
    window.shows(&usual);
    window.xdotool(&format!("{LEAST_BRUSH} sleep 0.2 click 1"));
    window.wait_until(&usual, |shot| shot.ink().len() < usual.ink().len() / 2);
    assert!(reproduced(&sandbox, &window).0.contains("--set=size=3 "));
}

#[test]
fn the_real_time_drawing_stands_in_for_a_slow_style() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.ply", ring(4));
    let endless = "layer('a'):chain():shade(function() while true do end end):draw()";
    sandbox.write("mine.luau", endless);
    let words = format!("ring.ply {SIZE} --style mine.luau --style-time-limit 999");
    let window = Window::open(&sandbox, &words);
    window.viewer.wait_for("drew");
    window.press("1");
    // Above the notice that the style is being drawn.
    let mut front = rendered(&sandbox, &format!("ring.ply {SIZE} --view front"));
    front.height -= 60;
    front.pixels.truncate(front.width * front.height);
    window.wait_until(&front, |shot| {
        !shot.ink().is_empty() && shot.mismatch(&front, 1) < 0.01
    });
    sandbox.write("mine.luau", sandbox.ok("styles show blueprint").stdout);
    window.shows(&rendered(&sandbox, &format!("{words} --view front")));
}

#[cfg(feature = "shader-reload")]
#[test]
fn a_saved_shader_is_drawn_with_and_a_fault_is_shown() {
    let sandbox = Sandbox::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/glsl")).unwrap() {
        let file = file.unwrap();
        let name = format!("copy/glsl/{}", file.file_name().display());
        sandbox.write(&name, fs::read(file.path()).unwrap());
    }
    let ink = sandbox.text("copy/glsl/ink.comp");
    let mut view = sandbox.command(&format!("view sample:bracket {SIZE}"));
    let window = Window::of(view.env("DRYPOINT_SHADERS", "copy"));
    let usual = rendered(&sandbox, &format!("sample:bracket {SIZE}"));
    window.shows(&usual);
    sandbox.write("copy/glsl/ink.comp", "nonsense");
    window.viewer.wait_for("ink.comp:");
    window.wait_until(&usual, has_banner);
    sandbox.write("copy/glsl/ink.comp", "void main() {}");
    window.wait_until(&usual, |shot| shot.ink().is_empty());
    sandbox.write("copy/glsl/ink.comp", ink);
    window.wait_until(&usual, |shot| {
        !shot.ink().is_empty() && shot.mismatch(&usual, 2) < 0.02
    });
}

#[test]
fn five_hundred_reloads_leave_nothing_behind() {
    let sandbox = Sandbox::new();
    let rings: Vec<_> = (0..8).map(ring).collect();
    sandbox.write("ring.ply", &rings[7]);
    let mut view = sandbox.command("view ring.ply --size 180x320");
    // The layers keep some 40 kB of their own for each upload.
    let window = Window::of(view.env_remove("DRYPOINT_VALIDATION"));
    let viewer = &window.viewer;
    viewer.wait_for("drew");
    let reload = |times| {
        for ring in rings.iter().cycle().take(times) {
            sandbox.write("ring.ply", ring);
            viewer.wait_for("drew");
        }
        sleep(Duration::from_millis(300));
        let text = |name| fs::read_to_string(viewer.about(name)).unwrap();
        let pages: usize = text("statm").split(' ').nth(1).unwrap().parse().unwrap();
        let count = |name| fs::read_dir(viewer.about(name)).unwrap().count();
        [
            pages / 256,
            text("maps").lines().count(),
            count("fd"),
            count("task"),
        ]
    };
    let (before, after) = (reload(48), reload(504));
    // Megabytes, mappings, files and threads. One model kept each time would be 250 MB.
    for (index, slack) in [24, 40, 2, 2].into_iter().enumerate() {
        assert!(
            after[index] <= before[index] + slack,
            "{before:?} grew to {after:?}"
        );
    }
}

#[test]
fn with_no_display_it_says_what_to_do() {
    let sandbox = Sandbox::new();
    let mut view = sandbox.command("view");
    let view = view.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    Outcome::of(view).failed(1, "`drypoint render` draws without a display");
    sandbox
        .run("view --eye 1,1,1 --target 1,1,1")
        .failed(2, "the eye is at the target");
}

#[test]
fn a_click_selects_a_part_and_its_card_hides_it() {
    let sandbox = Sandbox::new();
    let [left, right] = [-3.0, 1.0].map(|x| box_obj([x, -1.0, 0.0], [x + 2.0, 1.0, 1.0]));
    sandbox.write("a.obj", format!("o left\n{left}o right\n{right}"));
    let words = format!("a.obj {SIZE} --eye 0,0,9 --target 0,0,0 --ortho 12");
    let (window, whole) = (Window::open(&sandbox, &words), rendered(&sandbox, &words));
    window.shows(&whole);
    window.xdotool("mousemove 70 240 click 1");
    window.wait_until(&whole, |shot| !are_alike(shot, &whole));
    // The first of the card's buttons.
    window.xdotool("mousemove 112 298 click 1");
    window.shows(&rendered(&sandbox, &format!("{words} --hide left")));
}
