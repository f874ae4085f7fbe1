use super::*;
use crate::Page;
use crate::testing::{drawing, stroke};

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

#[test]
fn widths_and_colours_choose_the_pen() {
    let mut red = line([10.0, 70.0], [90.0, 70.0]);
    red.points.iter_mut().for_each(|point| point.color[0] = 1.0);
    let heavy = stroke(&[[10.0, 10.0], [90.0, 10.0]], 3.0);
    let plot = plot(
        &drawing(vec![line([10.0, 40.0], [99.0, 40.0]), red, heavy]),
        &[0.7, 0.25],
        0.0,
    );
    let names: Vec<_> = plot.layers.iter().map(|layer| &layer.name[..]).collect();
    assert_eq!(names, ["1 pen 0.7mm", "2 pen 0.25mm", "3 pen 0.25mm"]);
    assert_eq!(
        plot.layers[2].strokes[0].points[0].color,
        [1.0, 0.0, 0.0, 1.0]
    );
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
