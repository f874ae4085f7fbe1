use super::*;
use crate::testing::{drawing, stroke};
use crate::{Page, PenChoice, Region};

/// Plotted with a pen two pixels wide.
fn plotted(strokes: Vec<Stroke>) -> Vec<Stroke> {
    let plot = plot(&drawing(strokes), &[2.0 * Page::SCREEN_PIXEL_MM], 0.0);
    plot.strokes().cloned().collect()
}

fn line(from: [f32; 2], to: [f32; 2]) -> Stroke {
    stroke(&[from, to], 1.0)
}

#[test]
fn four_sides_become_one_closed_path() {
    let [a, b, c, d] = [[10.0, 10.0], [90.0, 10.0], [90.0, 90.0], [10.0, 90.0]];
    let paths = plotted(vec![line(a, b), line(c, d), line(c, b), line(a, d)]);
    assert_eq!(paths.len(), 1);
    assert!(paths[0].is_closed());
    assert_eq!(paths[0].points.len(), 5);
}

#[test]
fn of_two_lines_that_would_touch_the_important_one_stays() {
    let mut short = line([30.0, 11.5], [70.0, 11.5]);
    short.importance = 1.0;
    let paths = plotted(vec![line([10.0, 10.0], [90.0, 10.0]), short]);
    let length_at = |y: f32| {
        let there = paths.iter().filter(|path| path.points[0].position.y == y);
        there.map(Stroke::length).sum::<f32>()
    };
    assert_eq!(length_at(11.5), 40.0);
    assert!((length_at(10.0) - 40.0).abs() < 2.0);
}

#[test]
fn crossings_and_lines_a_pen_apart_stay_whole() {
    let lines = vec![
        line([10.0, 50.0], [90.0, 50.0]),
        line([10.0, 52.1], [90.0, 52.1]),
        line([50.0, 10.0], [50.0, 90.0]),
    ];
    let lengths: Vec<f32> = plotted(lines)
        .iter()
        .map(|path| path.length().round())
        .collect();
    assert_eq!(lengths, [80.0; 3]);
}

#[test]
fn a_line_that_folds_back_is_drawn_once() {
    let paths = plotted(vec![stroke(
        &[[10.0, 10.0], [90.0, 10.0], [20.0, 10.1]],
        1.0,
    )]);
    assert_eq!(paths.iter().map(Stroke::length).sum::<f32>().round(), 80.0);
}

#[test]
fn nothing_is_plotted_off_the_page() {
    let paths = plotted(vec![
        line([-50.0, 10.0], [900.0, 10.0]),
        line([-5.0, 0.0], [-5.0, 99.0]),
    ]);
    assert_eq!(paths.iter().map(Stroke::length).sum::<f32>().round(), 400.0);
}

#[test]
fn shuffled_rulings_are_drawn_back_and_forth() {
    let rule = |k: usize| (10 + 5 * (k * 37 % 61)) as f32;
    let lines = (0..61).map(|k| line([10.0, rule(k)], [390.0, rule(k)]));
    let travel = Travel::of(&plot(&drawing(lines.collect()), &[0.3], 0.0));
    assert!(
        (travel.up / Page::SCREEN_PIXEL_MM - 300.0).abs() < 0.1,
        "{travel:?}"
    );
}

fn pens_of(drawing: &Drawing) -> Vec<(String, usize)> {
    let layers = plot(drawing, &[0.7, 0.25], 0.0).layers.into_iter();
    layers
        .map(|layer| (layer.name, layer.strokes.len()))
        .collect()
}

fn level(y: f32, width: f32) -> Stroke {
    stroke(&[[10.0, y], [90.0, y]], width)
}

#[test]
fn weight_chooses_the_pen_and_only_a_kept_colour_adds_one() {
    let mut red = level(70.0, 1.0);
    red.points.iter_mut().for_each(|point| point.color[0] = 1.0);
    let mut drawing = drawing(vec![level(40.0, 1.2), red, level(10.0, 9.0)]);
    assert_eq!(
        pens_of(&drawing),
        [("1 pen 0.7mm".into(), 1), ("2 pen 0.25mm".into(), 2)]
    );
    drawing.layers[0].strokes[1].mark.keeps_color = true;
    let layers = plot(&drawing, &[0.7, 0.25], 0.0).layers;
    assert_eq!(layers[2].name, "3 pen 0.25mm");
    assert_eq!(layers[2].strokes[0].points[0].color, [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_swelling_layer_keeps_one_pen_and_a_named_pen_is_obeyed() {
    let swelling = |k: u8| {
        let mut line = level(10.0 * f32::from(k), f32::from(k));
        line.points[0].thickness = [0.1; 2];
        line
    };
    let mut drawing = drawing((1..5).map(swelling).collect());
    assert_eq!(pens_of(&drawing), [("1 pen 0.7mm".into(), 4)]);
    drawing.layers[0].strokes[3].mark.pen = PenChoice::Number(5);
    drawing.layers[0].strokes[2].mark.pen = PenChoice::None;
    let mut smudge = level(10.0, 40.0);
    smudge
        .points
        .iter_mut()
        .for_each(|point| point.color[3] = 0.3);
    drawing.layer("smudge").strokes.push(smudge);
    assert_eq!(
        pens_of(&drawing),
        [("1 pen 0.7mm".into(), 2), ("2 pen 0.25mm".into(), 1)]
    );
}

fn square(centre: [f32; 2], half: f32) -> [[f32; 2]; 5] {
    let corners = [
        [-1.0, -1.0],
        [1.0, -1.0],
        [1.0, 1.0],
        [-1.0, 1.0],
        [-1.0, -1.0],
    ];
    corners.map(|corner| (Vec2::from(centre) + Vec2::from(corner) * half).into())
}

#[test]
fn holes_are_cut_before_the_outline_round_them() {
    let rings = [
        ([200.0, 200.0], 190.0),
        ([100.0, 100.0], 60.0),
        ([100.0, 100.0], 20.0),
        ([330.0, 330.0], 10.0),
    ];
    let paths = plotted(
        rings
            .map(|(centre, half)| stroke(&square(centre, half), 1.0))
            .into(),
    );
    let turn = |half: f32| {
        paths
            .iter()
            .position(|path| (path.length() - 8.0 * half).abs() < 1.0)
            .unwrap()
    };
    assert!(turn(190.0) == 3 && turn(20.0) < turn(60.0));
}

#[test]
fn a_black_fill_is_inked_in_and_a_tint_is_not() {
    for (grey, area) in [(0.0, 1e4), (0.8, 0.0)] {
        let mut drawing = drawing(Vec::new());
        drawing.regions.push(Region {
            part: None,
            color: [grey, grey, grey, 1.0],
            rings: vec![square([200.0, 200.0], 50.0).map(Vec2::from).into()],
        });
        let plot = plot(&drawing, &[2.0 * Page::SCREEN_PIXEL_MM], 0.0);
        let inked = 2.0 * plot.strokes().map(Stroke::length).sum::<f32>();
        assert!((inked - area).abs() <= 0.08 * area, "{inked}");
    }
}

#[test]
fn a_halo_neither_takes_a_pen_nor_displaces_its_line() {
    let mut halo = stroke(&[[10.0, 10.0], [90.0, 10.0]], 8.0);
    halo.points
        .iter_mut()
        .for_each(|point| point.color = [1.0; 4]);
    let paths = plotted(vec![halo, line([10.0, 10.0], [90.0, 10.0])]);
    assert_eq!((paths.len(), paths[0].points[0].color[0]), (1, 0.0));
}
