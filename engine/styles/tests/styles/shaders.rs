use drypoint_marks::{Cap, Medium, Stroke};
use glam::Vec2;

use crate::scenes::*;

fn widths<const N: usize>(shaders: &str, xs: [f32; N]) -> [f32; N] {
    let stroke = line().shaded(shaders);
    xs.map(|x| at_x(&stroke, x).width())
}

#[test]
fn thickness_is_set_scaled_and_sided() {
    assert_near(
        widths("thickness(its.t:to(2, 10, 4))", [100.0, 200.0, 250.0]),
        [2.0, 10.0, 7.0],
        0.05,
    );
    assert_near(
        widths("thickness(4), thicken(its.t)", [150.0, 300.0]),
        [1.0, 4.0],
        0.05,
    );
    assert_eq!(
        line().shaded("thickness(3, 1)").points[0].thickness,
        [3.0, 1.0]
    );
    let reversed = line().shaded("thickness(3, 1), reverse()").points[0];
    assert_eq!(
        (reversed.position.x, reversed.thickness),
        (300.0, [1.0, 3.0])
    );
}

#[test]
fn a_nib_is_thin_along_its_edge() {
    let slope = polyline([[100.0, 250.0], [300.0, 50.0]]);
    let width =
        |angle: i32| slope.shaded(&format!("calligraphic(1, 9, {angle})")).points[0].width();
    assert_near([width(45), width(-45), width(15)], [1.0, 9.0, 5.0], 0.05);
}

#[test]
fn taper_narrows_open_ends_only() {
    assert_near(
        widths(
            "thickness(10), taper(40, 0, 0.2)",
            [100.0, 120.0, 140.0, 300.0],
        ),
        [2.0, 8.0, 10.0, 10.0],
        0.05,
    );
    assert!(
        ball()
            .shaded("thickness(10), taper()")
            .points
            .iter()
            .all(|point| point.width() == 10.0)
    );
}

#[test]
fn colour_and_alpha() {
    let stroke = line().shaded("alpha(0.5), color('#ff000080'), fade(its.t)");
    assert_near(at_x(&stroke, 200.0).color, [1.0, 0.0, 0.0, 0.125], 0.01);
    assert!(line().chained(":shade(alpha(0))").is_empty());
}

#[test]
fn marks_are_chosen() {
    let mark = line()
        .shaded("cap('square'), medium('wet'), grain(0.3), texture('pencil', 50)")
        .mark;
    assert_eq!(
        (mark.cap, mark.medium, mark.grain),
        (Cap::Square, Medium::Wet, 0.3)
    );
    assert_eq!(mark.texture.unwrap().period, Some(50.0));
    for name in ["pencil", "charcoal", "bristle", "dry-brush", "wash", "soft"] {
        let image = line()
            .shaded(&format!("texture('{name}')"))
            .mark
            .texture
            .unwrap()
            .image;
        let row = |y: u32| {
            image
                .pixels
                .chunks(image.size.x as usize)
                .nth(y as usize)
                .unwrap()
                .iter()
                .map(|pixel| u32::from(pixel[3]))
                .sum::<u32>()
        };
        assert!(
            row(image.size.y / 2) > row(0),
            "{name} is no darker in its middle"
        );
    }
}

#[test]
fn when_shades_only_the_strokes_that_it_holds_for() {
    let strokes = comb().chained(":shade(when(its.length:above(195), thickness(4), thicken(2)))");
    assert_eq!(
        strokes
            .iter()
            .filter(|stroke| stroke.points[0].width() == 8.0)
            .count(),
        2
    );
    assert_eq!(strokes.len(), 12);
}

fn point_count(scene: &Scene, shaders: &str) -> f32 {
    let count = "function(stroke) for _, point in stroke.points do point.thickness = #stroke.points end end";
    scene.shaded(&format!("{shaders}, {count}")).points[0].width()
}

#[test]
fn resample_and_simplify_change_the_points() {
    assert_eq!(point_count(&line(), "resample(20)"), 11.0);
    assert_eq!(point_count(&rough_line(), "simplify(2)"), 2.0);
    assert_eq!(point_count(&elbow(), "simplify(2)"), 3.0);
}

#[test]
fn wobble_and_wave_stay_within_their_amounts() {
    let [_, top, _, bottom] = bounds(&line().shaded("wobble(4, 30)"));
    assert!(top > 146.0 && bottom < 154.0 && bottom - top > 3.0);
    assert!(
        line().shaded("wobble(4, 60, 3)").length() > line().shaded("wobble(4, 60, 1)").length()
    );
    let wave = line().shaded("wave(5, 40)");
    assert_near(
        [110.0, 120.0, 130.0].map(|x| at_x(&wave, x).position.y),
        [145.0, 150.0, 155.0],
        0.1,
    );
    assert!(ball().shaded("wave(5, 40)").is_closed());
}

#[test]
fn offset_moves_a_contour_outwards() {
    assert_near(
        bounds(&ball().shaded("offset(10)")),
        [90.0, 40.0, 310.0, 260.0],
        0.6,
    );
    assert_near(
        bounds(&line().shaded("offset(10)")),
        [100.0, 140.0, 300.0, 140.0],
        0.01,
    );
}

#[test]
fn shift_and_transform() {
    for (shader, expected) in [
        ("shift(5, -7)", [105.0, 143.0, 305.0, 143.0]),
        ("transform({ scale = 0.5 })", [150.0, 150.0, 250.0, 150.0]),
        (
            "transform({ rotate = 90, pivot = 'start' })",
            [100.0, -50.0, 100.0, 150.0],
        ),
        (
            "transform({ scale = 2, pivot = 'end' })",
            [-100.0, 150.0, 300.0, 150.0],
        ),
        (
            "shift(0, 10), transform({ scale_y = 3, pivot = 'page' })",
            [100.0, 180.0, 300.0, 180.0],
        ),
    ] {
        assert_near(bounds(&line().shaded(shader)), expected, 0.01);
    }
}

fn distance(stroke: &Stroke, point: Vec2) -> f32 {
    stroke
        .positions()
        .into_iter()
        .map(|position| position.distance(point))
        .fold(f32::MAX, f32::min)
}

const CORNER: Vec2 = Vec2::new(250.0, 200.0);

#[test]
fn smoothing_removes_roughness_and_may_keep_corners() {
    for shader in ["smooth(6)", "diffuse(40, 2)", "bezier(4)"] {
        let stroke = rough_line().shaded(shader);
        assert!(stroke.length() < 201.0, "{shader}: {}", stroke.length());
        assert_eq!(
            [stroke.points[0].position.x, bounds(&stroke)[2]],
            [100.0, 300.0]
        );
    }
    let cut = |shader: &str| distance(&elbow().shaded(shader), CORNER);
    assert_near(
        [cut("smooth(6)")],
        [6.0 * (1.0 / std::f32::consts::PI).sqrt()],
        0.3,
    );
    assert_near(
        [cut("smooth(6, 60)"), cut("diffuse(40, 12)")],
        [0.0; 2],
        0.05,
    );
    assert!(cut("diffuse(40, 0)") > 4.0);
    assert!(ball().shaded("smooth(6)").is_closed());
}

#[test]
fn bezier_and_polygonalize_stay_within_their_tolerance() {
    let deepest = |stroke: &Stroke| {
        let middles = stroke
            .points
            .windows(2)
            .map(|pair| pair[0].position.midpoint(pair[1].position));
        middles
            .map(|middle| (middle.distance(Vec2::new(200.0, 150.0)) - 100.0).abs())
            .fold(0.0, f32::max)
    };
    assert!(deepest(&ball().shaded("bezier(2)")) < 2.3);
    let polygon = ball().shaded("polygonalize(10)");
    assert_eq!(polygon.points.len(), 9);
    assert!((6.0..10.3).contains(&deepest(&polygon)));
}

#[test]
fn a_guide_is_the_chord_or_its_parallel() {
    let roof = polyline([[100.0, 200.0], [200.0, 160.0], [300.0, 200.0]]);
    assert_near(
        bounds(&roof.shaded("guide(0)")),
        [100.0, 200.0, 300.0, 200.0],
        0.01,
    );
    assert_near(
        bounds(&roof.shaded("guide()")),
        [100.0, 160.0, 300.0, 160.0],
        0.01,
    );
}

#[test]
fn figures_go_round_the_stroke() {
    let slab = Scene::of(vec![(
        "slab",
        block([200.0, 150.0, 0.0], [200.0, 80.0, 10.0]),
    )]);
    assert_near(
        bounds(&slab.shaded("circle()")),
        [100.0, 50.0, 300.0, 250.0],
        0.2,
    );
    assert_near(
        bounds(&slab.shaded("ellipse()")),
        [100.0, 110.0, 300.0, 190.0],
        0.2,
    );
    let twice = slab.shaded("circle(2, 3)");
    assert!(!twice.is_closed() && (twice.length() / 1257.0 - 1.0).abs() < 0.05);
    assert_eq!(
        sorted_lengths(&slab.chained(":shade(square(10))")),
        [100, 100, 220, 220]
    );
}

#[test]
fn ends_are_stretched_and_trimmed() {
    assert_near(
        bounds(&elbow().shaded("stretch(10, 20)")),
        [90.0, 80.0, 250.0, 200.0],
        0.01,
    );
    assert_near(
        bounds(&line().shaded("trim(10, its.length / 4)")),
        [110.0, 150.0, 250.0, 150.0],
        0.01,
    );
    assert!(line().chained(":shade(trim(100))").is_empty());
}

#[test]
fn dashes_fit_the_stroke() {
    assert_eq!(lengths(&line().chained(":shade(dashes(20, 10))")), [20; 7]);
    assert_eq!(
        lengths(&line().chained(":shade(dashes(40, 15, 10, 15))")),
        [40, 10, 40, 10, 40]
    );
    assert_eq!(ball().chained(":shade(dashes(10))").len(), 31);
}

#[test]
fn a_halo_shortens_only_what_passes_behind() {
    let lengths = sorted_lengths(&post_and_beam().chained(":shade(halo(9))"));
    assert_eq!(lengths, [200, 200, 440]);
}

#[test]
fn hatching_at_a_fine_angle_is_not_stopped_by_its_own_stroke() {
    // Each line is a chord of the ball, unless it is cut short.
    let ruled = ball().chained(":keep(its.x:above(200)):shade(hatch(12, 0.5, 0))");
    let lengths = ruled
        .iter()
        .map(bounds)
        .map(|[left, top, right, _]| (top, right - left));
    let mut lengths: Vec<_> = lengths.collect();
    lengths.sort_by(|a, b| a.0.total_cmp(&b.0));
    for [a, b] in lengths.array_windows() {
        assert!(b.0 - a.0 < 0.6 && (a.1 - b.1).abs() < 3.0, "{lengths:?}");
    }
}

#[test]
fn hatching_shortens_by_degrees_as_a_contour_parts_from_its_own() {
    // From the plate's right side, towards that of a block which lies `inset` within it.
    let run = |inset: f64| {
        let near = (
            "block",
            block([250.0 - inset, 150.0, -35.0], [100.0, 150.0, 20.0]),
        );
        let style = ":keep(all(its.x:above(299.5), its.y:above(140), its.y:below(160))):shade(hatch(30, 10, 0))";
        let [left, _, right, _] = bounds(&Scene::of(vec![plate(), near]).chained(style)[0]);
        right - left
    };
    let runs = Vec::from_iter((2..=30).map(|step| run(f64::from(step) / 2.0)));
    assert_near([runs[0], runs[runs.len() - 1]], [30.0, 15.0], 0.1);
    assert!(
        runs.array_windows().all(|[a, b]| (a - b).abs() < 2.0),
        "{runs:?}"
    );
}

#[test]
fn hatching_grows_from_a_stroke_and_stops_at_a_silhouette() {
    let square = line().chained(":shade(hatch(-30, 50))");
    assert_eq!(
        square.iter().map(bounds).collect::<Vec<_>>(),
        [125.0, 175.0, 225.0, 275.0].map(|x| [x, 120.0, x, 150.0])
    );
    let ruled = ball().chained(":keep(its.x:above(250)):shade(hatch(500, 10, 0))");
    assert_eq!(ruled.len(), 17);
    for [left, top, right, bottom] in ruled.iter().map(bounds) {
        assert_near(
            [left + right, bottom, top],
            [400.0, top, (top / 10.0).round() * 10.0],
            1.5,
        );
    }
}
