//! Mistakes get clear messages, and a stranger's style gets no further than its drawing.

use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use drypoint_styles::{Settings, Style, StyleError};
use glam::UVec2;

use crate::scenes::*;

#[test]
fn an_error_gives_the_file_the_line_its_text_and_the_nearest_name() {
    let message = line().error("layer('a')\n\t:chain()\n\t:shade(thicknes(2))\n\t:draw()");
    assert_eq!(
        message,
        "test:3: nothing is called 'thicknes'; did you mean 'thickness'?\n    3 | :shade(thicknes(2))"
    );
}

#[test]
fn each_mistake_is_named_at_its_line() {
    for (second_line, expected) in [
        (":select(is.visble):chain()", "did you mean 'is.visible'?"),
        (":select(visible):chain()", "did you mean 'is.visible'?"),
        (":select(is.depth):chain()", "did you mean 'its.depth'?"),
        (":chian()", "did you mean 'chain'?"),
        (":chain({ pases = 2 })", "did you mean 'passes'?"),
        (":chain():chain()", "chained only once"),
        (":shade(thickness(1))", ":chain() must come before it"),
        (":chain():draw():sort(its.x)", ":draw() must come last"),
        (
            ":select(its.depth:abov(2)):chain()",
            "did you mean 'above'?",
        ),
        (":chain():shade(taper)", "still needs its brackets"),
        (":chain():shade(its.depth)", "must be a shader"),
        (
            ":chain():shade(thickness('wide'))",
            "the thickness must be a number, a rule or a function, not 'wide'",
        ),
        (":chain():shade(grain(1, 2))", "one argument too many"),
        (":chain():shade(resample(0))", "must be from 0.05"),
        (":chain():shade(color('#12'))", "is not a colour"),
        (
            ":chain():shade(texture('pensil'))",
            "did you mean 'pencil'?",
        ),
        (":chain():shade(medium('oil'))", "there are thick, wet, dry"),
        (":chain():shade(thickness(its.x / 0))", "thickness inf"),
        (":chain():shade(shift(1e30, 0))", "far off any page"),
        (":chain():shade(thickness(5000), wave(1, 0.05))", ""),
        (":chain():shade(thickness(scene.width))", "only inside"),
        (
            ":chain():shade(function(s) return s.lenght end)",
            "did you mean 'length'?",
        ),
        (
            ":chain():shade(function(s) s.points[1].thicknes = 1 end)",
            "did you mean 'thickness'?",
        ),
        (
            ":chain():shade(function(s) s.points[1].x = 'a' end)",
            "must be numbers",
        ),
        (
            ":chain():shade(function(s) s.points[1].index = 1e6 end)",
            "index was changed",
        ),
        (
            ":chain():shade(function(s) s.points[1] = {} end)",
            "must be its own",
        ),
        (
            ":chain():shade(function(s) paper('black') end)",
            "at the top of the style",
        ),
        (
            ":chain():shade(function(s) return s.x + nil end)",
            "attempt to perform arithmetic",
        ),
        (
            ":select(function() return 'yes' end):chain()",
            "must return a number",
        ),
        (":chain(:draw()", "Expected"),
    ] {
        let message = line().error(&format!("layer('a')\n{second_line}\n:draw()"));
        let start = if expected.is_empty() {
            "test:1: the style's strokes would cover"
        } else {
            "test:2: "
        };
        assert!(
            message.starts_with(start) && message.contains(expected),
            "{second_line}\n{message}"
        );
    }
    assert!(
        line()
            .error("\nlayer('a'):chain()")
            .starts_with("test:2: the layer 'a' is never drawn")
    );
    assert!(line().error("").contains("has no layer"));
    assert!(!line().error("error('\\27[2J') -- \x1b[2J").contains('\x1b'));
}

#[test]
fn nothing_reaches_outside() {
    for name in [
        "io",
        "os",
        "require",
        "loadstring",
        "debug",
        "getfenv",
        "setfenv",
        "coroutine",
        "pcall",
    ] {
        assert!(
            line()
                .error(&format!("local x = {name}"))
                .contains(&format!("cannot use '{name}'"))
        );
        assert!(
            line()
                .error(&format!("assert(rawget(_G, '{name}') ~= nil, 'absent')"))
                .contains("absent")
        );
    }
    assert!(line().error("its.x = 1").contains("readonly"));
    assert!(line().error("\u{6}\u{3}bytecode").starts_with("test"));
}

const FOR_EVER: [&str; 5] = [
    "layer('a'):chain():shade(stretch(2e4), resample(0.1), shift(0, its.x * 7 % 1), simplify(0.05)):draw()",
    "while true do end",
    "layer('a'):chain():shade(function() while true do end end):draw()",
    "layer('a'):chain():shade(resample(0.05), diffuse(1e5), diffuse(1e5), diffuse(1e5)):draw()",
    "string.find(string.rep('a', 5000), string.rep('a*', 30) .. 'b')",
];

#[test]
fn time_is_limited() {
    for source in FOR_EVER {
        let limited = Settings {
            time_limit: Duration::from_millis(30),
            ..settings()
        };
        let error = line()
            .try_draw(&Style::from_source("test", source), &limited)
            .unwrap_err()
            .to_string();
        assert!(error.contains("time limit of 0.03 s"), "{error}");
    }
}

#[test]
fn another_thread_cancels() {
    let (style, settings) = (Style::from_source("test", FOR_EVER[2]), settings());
    std::thread::scope(|scope| {
        let drawing = scope.spawn(|| line().try_draw(&style, &settings));
        settings.cancel.store(true, Ordering::Relaxed);
        assert_eq!(drawing.join().unwrap().unwrap_err(), StyleError::Cancelled);
    });
}

#[test]
fn memory_and_nesting_are_limited() {
    for (source, expected) in [
        (
            "local t = {} for i = 1, 1e9 do t[i] = i end",
            "memory limit",
        ),
        ("local s = string.rep('a', 1e9)", "memory limit"),
        (
            "layer('a'):chain():shade(stretch(9e5), resample(0.05)):draw()",
            "memory limit",
        ),
        (
            "layer('a'):chain():shade(stretch(9e5), dashes(0.05)):draw()",
            "memory limit",
        ),
        (
            "local l = layer('a'):chain() for i = 1, 40 do l:shade(square()) end l:draw()",
            "memory limit",
        ),
        (
            "local r = its.x for i = 1, 1e6 do r += 1 end",
            "parts at most",
        ),
        (
            "local p = paint('black') for i = 1, 1e6 do p = p:darken() end",
            "parts at most",
        ),
        (
            "local s = cap('butt') for i = 1, 1e6 do s = when(true, s) end",
            "shaders at most",
        ),
        ("for i = 1, 1e6 do layer('a') end", "layers at most"),
        (
            "local function f() return f() + 1 end f()",
            "stack overflow",
        ),
        (
            "local r r = rule(function(e) return e:get(r) end) layer('a'):select(r):chain():draw()",
            "nested too deeply",
        ),
        (
            "local old layer('a'):select(function(e) old = e return true end):chain():select(function() return old.x end):draw()",
            "only inside the call",
        ),
    ] {
        let limited = Settings {
            memory_limit: 16 << 20,
            ..settings()
        };
        let error = line()
            .try_draw(&Style::from_source("test", source), &limited)
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{source}\n{error}");
    }
}

fn style_in(folder: &Path, source: &str) -> Style {
    fs::write(folder.join("mine.luau"), source).unwrap();
    Style::load(folder.join("mine.luau")).unwrap()
}

fn write_png(path: &Path, pixels: [[u8; 4]; 2]) {
    fs::write(
        path,
        drypoint_marks::write::png(UVec2::new(2, 1), pixels.as_flattened(), None).unwrap(),
    )
    .unwrap();
}

#[test]
fn textures_come_from_beside_the_style() {
    let folder = tempfile::tempdir().unwrap();
    write_png(
        &folder.path().join("scan.png"),
        [[255; 4], [55, 55, 55, 255]],
    );
    write_png(
        &folder.path().join("cut.png"),
        [[255, 255, 255, 9], [255; 4]],
    );
    // With a byte order mark and the line ends of Windows.
    let source = "\u{feff}paper('white', { image = 'scan.png' })\r\nfor _, name in { 'scan.png', './cut.png' } do\r\nlayer(name):chain():shade(texture(name)):draw() end";
    let style = style_in(folder.path(), source);
    let drawing = line().try_draw(&style, &settings()).unwrap();
    let alphas = |layer: usize| {
        drawing.layers[layer].strokes[0]
            .mark
            .texture
            .as_ref()
            .unwrap()
            .image
            .pixels
            .iter()
            .map(|pixel| pixel[3])
            .collect::<Vec<_>>()
    };
    assert_eq!([alphas(0), alphas(1)], [[0, 200], [9, 255]]);
    assert_eq!(
        drawing.canvas.image.as_ref().unwrap().pixels[1],
        [55, 55, 55, 255]
    );
    let files = style.summary(&settings()).unwrap().files;
    assert!(
        ["mine.luau", "scan.png", "cut.png"]
            .iter()
            .all(|name| files.iter().any(|file| file.ends_with(name)))
    );
}

#[test]
fn no_texture_comes_from_elsewhere() {
    let outer = tempfile::tempdir().unwrap();
    let (folder, secret) = (outer.path().join("style"), outer.path().join("secret.png"));
    fs::create_dir(&folder).unwrap();
    write_png(&secret, [[0; 4]; 2]);
    fs::write(folder.join("text.png"), "no picture").unwrap();
    let mut cases = vec![
        ("../secret.png", "not a file in the style's own folder"),
        (
            secret.to_str().unwrap(),
            "not a file in the style's own folder",
        ),
        ("missing.png", "cannot read"),
        ("text.png", "as a PNG"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, folder.join("link.png")).unwrap();
        cases.push(("link.png", "not a file in the style's own folder"));
    }
    for (name, expected) in cases {
        let error = style_in(&folder, &format!("texture([[{name}]])"))
            .summary(&settings())
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn an_unknown_style_suggests_a_bundled_one() {
    assert!(
        Style::load("tecnical")
            .unwrap_err()
            .to_string()
            .contains("did you mean 'technical'?")
    );
    assert!(matches!(
        Style::load("absent/mine.luau"),
        Err(StyleError::Read { .. })
    ));
}

#[test]
fn a_style_saved_as_utf_16_is_the_same_style() {
    let folder = tempfile::tempdir().unwrap();
    let (path, source) = (folder.path().join("mine.luau"), "layer('é'):chain():draw()");
    let units = [0xfeff].into_iter().chain(source.encode_utf16());
    fs::write(&path, units.flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!(Style::load(&path).unwrap().source(), source);
}
