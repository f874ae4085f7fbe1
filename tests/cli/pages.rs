//! Vector files, pages and plots, read back by other programs where there are any.

use glam::DVec2;

use crate::models::ring_obj;
use crate::support::{Outcome, Picture, Sandbox, Stroke, bounds_of, box_obj, ink_length};

fn tool(sandbox: &Sandbox, line: &str) -> Outcome {
    let mut words = line.split_whitespace();
    Outcome::of(sandbox.program(words.next().unwrap()).args(words)).succeeded()
}

#[test]
fn svg_and_pdf_match_the_png() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.obj", ring_obj());
    for options in [
        "--style plain --hidden dashed",
        "--style technical --section x --fill",
        "--style ink",
    ] {
        sandbox.ok(&format!(
            "render ring.obj {options} --size 1200x900 -o a.png -o a.svg -o a.pdf"
        ));
        tool(&sandbox, "rsvg-convert a.svg -o svg.png");
        assert_eq!(
            tool(&sandbox, "pdftoppm -r 96 -png -singlefile a.pdf pdf").stderr,
            ""
        );
        for other in ["svg.png", "pdf.png"] {
            let mismatch = sandbox
                .picture("a.png")
                .mismatch(&sandbox.picture(other), 2);
            assert!(mismatch < 0.02, "{options}, {other}: {mismatch}");
        }
    }
}

/// The distances between the middles of a drawn rectangle's opposite sides, in pixels.
fn measure(picture: &Picture) -> DVec2 {
    let between_lines = |darkness: Vec<f64>| {
        let middle = |half: std::ops::Range<usize>| {
            let moment: f64 = half.clone().map(|at| at as f64 * darkness[at]).sum();
            moment / darkness[half].iter().sum::<f64>()
        };
        middle(darkness.len() / 2..darkness.len()) - middle(0..darkness.len() / 2)
    };
    let dark = |x, y| f64::from(255 - picture.at(x, y)[0]) * f64::from(picture.at(x, y)[3]);
    DVec2::new(
        between_lines(
            (0..picture.width)
                .map(|x| dark(x, picture.height / 2))
                .collect(),
        ),
        between_lines(
            (0..picture.height)
                .map(|y| dark(picture.width / 2, y))
                .collect(),
        ),
    )
}

#[test]
fn a_box_measures_true_in_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [6.123, 4.057, 1.0]));
    let outputs = "-o a.svg -o a.pdf -o a.dxf -o a.png --dpi 600";
    sandbox.ok(&format!(
        "render box.obj --style plain --view front --units cm --scale 1:2 {outputs}"
    ));
    tool(
        &sandbox,
        "rsvg-convert --dpi-x 600 --dpi-y 600 a.svg -o svg.png",
    );
    tool(&sandbox, "pdftocairo -r 600 -png -singlefile a.pdf pdf");
    let expected = DVec2::new(61.23, 40.57) / 2.0;
    for name in ["a.png", "svg.png", "pdf.png"] {
        let size = measure(&sandbox.picture(name)) * 25.4 / 600.0;
        assert!(size.abs_diff_eq(expected, 0.02), "{name}: {size}");
    }

    let dxf = sandbox.text("a.dxf");
    let vertex = |entity: &str| {
        let lines: Vec<&str> = entity.lines().collect();
        DVec2::new(lines[3].parse().unwrap(), lines[5].parse().unwrap())
    };
    let corners: Vec<DVec2> = dxf.split("VERTEX\n").skip(1).map(vertex).collect();
    assert_eq!(corners.len(), 4);
    assert!((corners[2] - corners[0]).abs().abs_diff_eq(expected, 0.002));
}

#[test]
fn a_drawing_too_large_for_its_page_is_refused_with_a_scale_that_fits() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [500.0, 100.0, 100.0]));
    let line = "render box.obj --style plain --view front --page a4 -o a.json";
    sandbox
        .run(&format!("{line} --scale 1:1"))
        .failed(1, "try --scale 1:5");
    sandbox.ok(&format!("{line} --scale auto --scale-bar"));
    let (bar, model): (Vec<_>, Vec<_>) = sandbox
        .strokes("a.json")
        .into_iter()
        .partition(|stroke| stroke.layer == "scale bar");
    let width_mm = |strokes: &[Stroke]| (bounds_of(strokes)[1] - bounds_of(strokes)[0]).x * 0.2;
    assert_eq!((width_mm(&model), width_mm(&bar[..1])), (100.0, 40.0));
}

#[test]
fn a_sheet_lines_its_views_up_in_either_angle() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [60.0, 40.0, 20.0]));
    for (angle, side) in [("third-angle", 1.0), ("first-angle", -1.0)] {
        let sheet = format!("--view front,top,right --sheet {angle} --scale 1:1 --page a4");
        sandbox.ok(&format!("render box.obj --style plain {sheet} -o a.json"));
        let strokes = sandbox.strokes("a.json");
        let middle_of = |size_mm: [f64; 2]| {
            let mut boxes = strokes.chunks(1).map(bounds_of);
            let found =
                boxes.find(|[low, high]| ((high - low) * 0.2).abs_diff_eq(size_mm.into(), 0.01));
            found.map(|[low, high]| low.midpoint(high)).unwrap()
        };
        let front = middle_of([60.0, 40.0]);
        let towards = |size_mm| (middle_of(size_mm) - front).normalize();
        assert!(towards([60.0, 20.0]).abs_diff_eq(DVec2::NEG_Y * side, 1e-4));
        assert!(towards([20.0, 40.0]).abs_diff_eq(DVec2::X * side, 1e-4));
    }
}

#[test]
fn pens_set_the_weights_of_line() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0; 3]));
    sandbox.ok("render box.obj --style technical --page a5 --pen 0.7mm,0.2mm -o a.json");
    let mut widths: Vec<f64> = sandbox
        .strokes("a.json")
        .into_iter()
        .flat_map(|s| s.widths)
        .collect();
    widths.dedup();
    assert_eq!(widths, [1.0, 3.5]);
}

#[test]
fn hidden_lines_are_dashed_or_faint() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0, 2.0, 3.0]));
    let lengths = |how: &str| {
        sandbox.ok(&format!(
            "render box.obj --style plain --view 30:20 --hidden {how} -o a.json"
        ));
        let strokes = sandbox.strokes("a.json");
        [true, false]
            .map(|hidden| ink_length(strokes.iter().filter(|s| (s.layer == "hidden") == hidden)))
    };
    let ([none, visible], [faint, _], [dashed, _]) =
        (lengths("none"), lengths("faint"), lengths("dashed"));
    assert_eq!(none, 0.0);
    assert!((faint / visible - 1.0 / 3.0).abs() < 1e-3);
    assert!((dashed / faint - 0.75).abs() < 0.02);
}

#[test]
fn a_huge_picture_has_no_seams_and_may_have_no_paper() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0, 20.0, 1.0]));
    sandbox.ok("render box.obj --style plain --view front --ortho 19 --size 1000x17000 --transparent -o a.png");
    let picture = sandbox.picture("a.png");
    assert_eq!(
        (picture.width, picture.height, picture.at(0, 0)[3]),
        (1000, 17000, 0)
    );
    let row = |y: usize| &picture.pixels[y * 1000..][..1000];
    assert!(row(1000).iter().any(|pixel| pixel[3] == 255));
    assert!((1000..16900).all(|y| row(y) == row(1000)));
}

#[test]
fn a_plot_is_centre_lines_in_a_layer_for_each_pen() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.obj", ring_obj());
    let outcome = sandbox.ok(
        "render ring.obj --plot --style technical --section x --pen 0.5,0.2 -o a.svg -o a.json",
    );
    let (svg, strokes) = (sandbox.text("a.svg"), sandbox.strokes("a.json"));
    assert!(svg.contains(r#"width="210mm" height="297mm""#) && !svg.contains("<rect"));
    assert!(
        svg.contains(r#"inkscape:label="1 pen 0.5mm""#)
            && svg.contains(r#"inkscape:label="2 pen 0.2mm""#)
    );
    assert_eq!(svg.matches(" fill=").count(), 1);
    let down = format!("pen down {:.0} mm", ink_length(&strokes) * 0.2);
    assert!(outcome.stdout.contains(&down), "{}", outcome.stdout);
    let [low, high] = bounds_of(&strokes);
    assert!(low.min(DVec2::new(1050.0, 1485.0) - high).min_element() >= 50.0);
}

#[test]
fn a_plot_keeps_within_the_margins_whatever_the_camera_and_the_style() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.obj", ring_obj());
    sandbox.write("long.luau", "layer('a'):chain():shade(wobble(60)):draw()");
    let page = "--plot --page 100x80mm --margin 12mm";
    sandbox.ok(&format!(
        "render ring.obj {page} --style long.luau --ortho 120 -o a.json"
    ));
    let [low, high] = bounds_of(&sandbox.strokes("a.json"));
    let clear = low.min(DVec2::new(500.0, 400.0) - high).min_element();
    assert!((clear - 60.0).abs() < 0.02, "{clear}");
}
