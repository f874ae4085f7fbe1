//! `drypoint styles`, and `render` with a style.

use crate::support::{Sandbox, box_obj};

const SMALL: &str = "--size 320x240";

#[test]
fn a_shown_style_draws_the_same_as_its_name() {
    let sandbox = Sandbox::new();
    let listing = sandbox.ok("styles").stdout;
    let names: Vec<&str> = listing
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert!(names.len() >= 22 && names.starts_with(&["ink", "plain"]) && names.contains(&"brush"));
    sandbox.write("mine.luau", sandbox.ok("styles show brush").stdout);
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0, 2.0, 3.0]));
    for (arguments, out) in [
        ("brush", "a"),
        ("mine.luau", "b"),
        ("brush --seed 1", "c"),
        ("brush --set size=30", "d"),
    ] {
        sandbox.ok(&format!(
            "render box.obj {SMALL} --style {arguments} -o {out}.json"
        ));
    }
    let [named, copied, reseeded, larger] =
        ["a", "b", "c", "d"].map(|out| sandbox.strokes(&format!("{out}.json")));
    assert!(!named.is_empty() && named == copied && named != reseeded && named != larger);
}

#[test]
fn parameters_and_types_are_printed() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .ok("styles parameters brush")
            .stdout
            .starts_with("size=")
    );
    assert!(
        sandbox
            .ok("styles types")
            .stdout
            .contains("declare function layer(")
    );
    sandbox.run("styles show ink").failed(1, "is built in");
    sandbox
        .run("styles show brsh")
        .failed(1, "did you mean 'brush'?");
}

#[test]
fn a_faulty_style_names_its_line_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0; 3]));
    sandbox.write(
        "typo.luau",
        "layer('a'):chain()\n:shade(thicknes(3)):draw()",
    );
    sandbox.write(
        "slow.luau",
        "layer('a'):chain():shade(function()\nwhile true do end end):draw()",
    );
    let render =
        |arguments: &str| sandbox.run(&format!("render box.obj -o a.svg --style {arguments}"));
    render("typo.luau")
        .failed(1, "typo.luau:2:")
        .said("did you mean 'thickness'?")
        .said(":shade(thicknes(3))");
    render("slow.luau --style-time-limit 0.1")
        .failed(1, "slow.luau:2:")
        .said("time limit");
    assert!(!sandbox.path("a.svg").exists());
}

#[test]
fn varying_widths_are_the_same_in_png_and_svg() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0, 2.0, 3.0]));
    sandbox.write("nib.luau", "layer('a'):select(is.visible):chain():shade(wobble(6), thickness(its.noise():to(2, 20), 3), taper()):draw()");
    for out in ["a.png", "a.svg"] {
        sandbox.ok(&format!("render box.obj {SMALL} --style nib.luau -o {out}"));
    }
    let mut convert = sandbox.program("rsvg-convert");
    crate::support::Outcome::of(convert.args("-w 320 -h 240 a.svg -o b.png".split(' ')))
        .succeeded();
    assert!(
        sandbox
            .picture("a.png")
            .mismatch(&sandbox.picture("b.png"), 1)
            < 0.02
    );
}
