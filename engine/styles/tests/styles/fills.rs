//! Filled regions.

use drypoint_import::RawMesh;
use drypoint_lines::nearest_on;
use drypoint_marks::Region;
use drypoint_samples::transformed;
use glam::{DAffine3, DVec2, Vec2};

use crate::scenes::*;

fn area(regions: &[Region]) -> f32 {
    let ring = |ring: &Vec<Vec2>| {
        let edges = ring.iter().zip(ring.iter().cycle().skip(1));
        edges.map(|(a, b)| a.perp_dot(*b) / 2.0).sum::<f32>()
    };
    regions
        .iter()
        .map(|region| region.rings.iter().map(ring).sum::<f32>().abs())
        .sum()
}

#[test]
fn fills_go_by_part_material_and_light() {
    let scene = plate_and_post();
    let by_part = scene
        .draw("fill(palette(its.part_number, 'red', 'blue'))")
        .regions;
    let colors: Vec<_> = by_part.iter().map(|region| region.color).collect();
    assert_eq!(colors, [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
    assert_near(
        [area(&by_part[..1]) / 36e3, area(&by_part[1..]) / 5200.0],
        [1.0; 2],
        0.02,
    );
    let painted = scene
        .draw("fill(its.surface:dilute(0.5), { where = is.material('paint') })")
        .regions;
    assert_eq!((painted.len(), painted[0].color), (1, [1.0, 0.0, 0.0, 0.5]));

    let bands = ball()
        .draw("fill(ramp(its.tone, 'white', 'black'), { bands = its.tone * 3 })")
        .regions;
    assert!(bands.len() == 3 && bands.is_sorted_by(|a, b| a.color[0] > b.color[0] + 0.2));
    assert_near([area(&bands) / 31_416.0], [1.0], 0.01);
    let black = ball()
        .draw("fill('black', { where = its.tone:above(2 / 3) })")
        .regions;
    assert_near([area(&black) / area(&bands[2..])], [1.0], 0.03);
}

#[test]
fn borders_of_fills_lie_on_the_lines_and_reach_their_corners() {
    let turned = |(name, mesh): (&'static str, RawMesh)| {
        let turn = DAffine3::from_rotation_x(0.5) * DAffine3::from_rotation_y(0.7);
        let centre = DAffine3::from_translation(CENTRE);
        (name, transformed(&mesh, centre * turn * centre.inverse()))
    };
    let scene = Scene::of(vec![
        turned(("plate", block([200.0, 150.0, 0.0], [160.0, 150.0, 30.0]))),
        turned(("post", block([170.0, 150.0, -45.0], [20.0, 250.0, 20.0]))),
    ]);
    let lines = "layer('a'):select(is.visible):chain():draw()";
    // Bands of light step at the creases, since each face has one tone.
    let bands = "lighting({ shadows = 0, cavities = 0 }) fill('red', { bands = its.tone * 3 })";
    for (scene, fill, least) in [
        (&scene, "fill('red')", 2),
        (&scene, bands, 4),
        (&ball(), "fill('red')", 1),
    ] {
        let drawing = scene.draw(&format!("{fill} {lines}"));
        let pairs = drawing
            .strokes()
            .flat_map(|stroke| stroke.points.windows(2));
        let segments: Vec<[DVec2; 2]> = pairs
            .map(|p| [p[0].position.into(), p[1].position.into()])
            .collect();
        assert!(drawing.regions.len() >= least, "{fill}");
        for ring in drawing.regions.iter().flat_map(|region| &region.rings) {
            for (from, to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                for point in [*from, from.midpoint(*to)] {
                    let distances = segments
                        .iter()
                        .map(|&ends| nearest_on(ends, point.into()).1);
                    let distance = distances.fold(f64::MAX, f64::min);
                    assert!(distance < 0.05, "{fill}: {point} is {distance} from a line");
                }
            }
        }
    }
}
