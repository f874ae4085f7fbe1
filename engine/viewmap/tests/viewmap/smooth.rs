//! Smooth contours.

use drypoint_cache::LineKind;
use drypoint_lines::View;
use drypoint_samples::{cylinder, grid, roughen, sphere, torus};
use drypoint_viewmap::{DirectedEdge, Junction, LineFinder, Options, ViewEdgeId, ViewMap};
use glam::{DAffine3, DVec2, DVec3, dvec2, uvec2};

use crate::ray_casting::Caster;
use crate::scenes::*;

const SMOOTH: Options = Options {
    flat: false,
    ..FLAT
};
const CENTRE: DVec2 = dvec2(200.0, 150.0);

#[test]
fn a_coarse_sphere_is_one_true_circle() {
    let model = model(&[in_place(sphere(2.8, 3))]);
    for eye in [[0.0, -10.0, 0.0], [7.0, -5.0, 3.0], [-2.0, 6.0, 8.0]] {
        let worst = |options: &Options| {
            let map = ViewMap::build(&model, &parallel(eye), options);
            assert_eq!(map.edges().len(), 1);
            let all = map.edge_ids().flat_map(|id| places(&map, id, 1.0));
            all.map(|place| (map.pixel(place).distance(CENTRE) - 140.0).abs())
                .fold(0.0, f64::max)
        };
        let (smooth, faceted) = (worst(&SMOOTH), worst(&FLAT));
        assert!(smooth < 0.2 && faceted > 0.4, "{smooth} and {faceted}");

        let map = ViewMap::build(&model, &parallel(eye), &SMOOTH);
        let distance = glam::DVec3::from(eye).length();
        for place in map.walk(ViewEdgeId(0).into()).map(Into::into) {
            assert_near(map.depth(place), distance, 0.1);
            assert!(map.normals(place)[0].distance(map.position(place) / 2.8) < 0.03);
            assert!(
                (-map.tangent(place).perp()).dot(map.pixel(place) - CENTRE) > 139.0,
                "its surface is on the right"
            );
        }
    }
}

#[test]
fn a_torus_seen_low_has_two_cusps_and_no_spur() {
    let model = model(&[in_place(torus(2.0, 0.8, 48, 24))]);
    for step in 0..12 {
        let across = DVec2::from_angle(0.37 * f64::from(step)) * 9.0;
        let map = ViewMap::build(&model, &parallel([across.x, across.y, 3.0]), &SMOOTH);
        let cusps = map
            .vertices()
            .iter()
            .filter(|vertex| vertex.junction == Junction::Cusp);
        assert_eq!(
            (cusps.count(), visible_paths(&map).len()),
            (2, 2),
            "at step {step}"
        );
    }
}

#[test]
fn a_rough_scan_has_a_closed_outline_and_few_strokes() {
    let solids = [in_place(roughen(&sphere(2.5, 5), 0.008, 11))];
    let (model, view) = (model(&solids), perspective([7.0, -5.0, 3.0]));
    let strokes = |options| visible_paths(&ViewMap::build(&model, &view, options)).len();
    assert!(
        strokes(&FLAT) > 40 && strokes(&SMOOTH) <= 3,
        "{} and {}",
        strokes(&FLAT),
        strokes(&SMOOTH)
    );

    let map = ViewMap::build(&model, &view, &SMOOTH);
    let outer = || map.edge_ids().filter(|&id| map.is_outer_contour(id));
    for id in outer() {
        let onward = map.leaving(map.head(id.into())).iter();
        assert_eq!(
            onward
                .filter(|walk| !walk.reversed && map.is_outer_contour(walk.edge))
                .count(),
            1
        );
    }
    let caster = Caster::new(&solids, &map);
    let rim: Vec<DVec2> = outer()
        .flat_map(|id| places(&map, id, 9.0))
        .map(|place| map.pixel(place))
        .collect();
    assert!(rim.len() > 80);
    for pixel in rim {
        let outward = (pixel - CENTRE).normalize() * 0.5;
        assert!(
            caster.depths(pixel - outward).count() > 0
                && caster.depths(pixel + outward).count() == 0
        );
    }
}

#[test]
fn contours_end_on_the_creases_of_the_same_surface() {
    let model = model(&[in_place(cylinder(1.2, 2.5, 64, 24))]);
    let map = ViewMap::build(&model, &perspective([6.0, -5.0, 4.0]), &SMOOTH);
    let sides: Vec<_> = map
        .edges()
        .iter()
        .filter(|edge| edge.kind == LineKind::Contour)
        .collect();
    assert_eq!(sides.len(), 2);
    for side in sides {
        assert!(side.smooth);
        for vertex in side.vertices {
            assert!(
                map.leaving(vertex)
                    .iter()
                    .any(|walk| map.edge(walk.edge).kind == LineKind::Crease)
            );
        }
    }
}

#[test]
fn a_smooth_contour_goes_on_behind_a_box() {
    let solids = [
        in_place(sphere(2.0, 4)),
        block([1.0, -4.0, -2.5], [3.0, -3.0, 2.5]),
    ];
    let map = ViewMap::build(
        &model(&solids),
        &front(),
        &Options {
            hidden: true,
            ..SMOOTH
        },
    );
    let third = 100.0 * std::f64::consts::TAU / 3.0;
    assert_near(
        length_of(&map, |edge| edge.smooth && edge.is_visible()),
        2.0 * third,
        1.0,
    );
    assert_near(
        length_of(&map, |edge| edge.smooth && edge.invisibility == 2),
        third,
        3.0,
    );
    assert_eq!(map.line_set().hidden_paths().len(), 1);

    let start = DirectedEdge::from(map.edge_of(place_at(&map, [100.0, 150.0])));
    let mut round = std::iter::successors(Some(start), |&walk| map.continuation(walk));
    assert!(
        round
            .clone()
            .take(4)
            .any(|walk| !map.edge(walk.edge).is_visible())
    );
    assert!(round.by_ref().skip(1).take(8).any(|walk| walk == start));
}

#[test]
fn a_map_without_counts_hides_the_same_smooth_contours() {
    let model = model(&[
        in_place(roughen(&torus(2.0, 0.8, 96, 48), 0.002, 3)),
        block([0.5, -4.0, -2.5], [1.5, -3.0, 2.5]),
    ]);
    let [whole, quick] = [true, false].map(|counts| {
        let options = Options {
            hidden: true,
            counts,
            ..SMOOTH
        };
        let map = ViewMap::build(&model, &perspective([1.0, -9.0, 2.5]), &options);
        length_of(&map, |edge| edge.smooth && !edge.is_visible())
    });
    assert!(whole > 100.0);
    assert_near(quick, whole, 0.01 * whole);
}

#[test]
fn an_ear_of_few_faces_keeps_its_contour_in_front_of_the_head() {
    let mut head = sphere(2.0, 2);
    let base = DVec3::new(0.5, -1.9, 0.0);
    let tip = (head.positions.iter_mut())
        .min_by(|a, b| a.distance(base).total_cmp(&b.distance(base)))
        .expect("a sphere has vertices");
    *tip += DVec3::new(0.9, -2.0, 0.0);
    let tip = *tip;
    let model = model(&[in_place(head)]);
    let map = ViewMap::build(&model, &parallel([0.0, -10.0, 0.0]), &SMOOTH);
    let mut all = map.edge_ids().flat_map(|id| places(&map, id, 1.0));
    assert!(all.any(|place| map.position(place).distance(tip) < 0.2));
}

#[test]
fn most_folds_of_a_coarse_lumpy_mesh_count_in_full() {
    let model = model(&[in_place(roughen(&sphere(2.0, 3), 0.1, 5))]);
    let view = View::new(front().camera, uvec2(1600, 1200)).unwrap();
    let [in_full, all] = [false, true].map(|flat| {
        let finder = LineFinder::new(&model, &view, &Options { flat, ..SMOOTH });
        let mut set = finder.mesh_lines();
        set.sample(2.0);
        finder.measure_depth_steps(&mut set);
        let contours = set
            .ids()
            .filter(|&id| set.line(id).kind == LineKind::Contour);
        let samples = contours.flat_map(|id| set.samples_of(id));
        let inner = samples.filter(|own| !own.is_outline());
        inner.filter(|own| flat || own.importance == 1.0).count()
    });
    assert!(2 * in_full > all, "{in_full} of {all}");
}

#[test]
fn a_contour_fades_in_as_its_bump_tilts_past_the_line_of_sight() {
    // The far side of each ripple falls away at 30 degrees.
    let steepest = 30_f64.to_radians();
    let ripples = |at: DVec2| steepest.tan() * (20.0 * at.y).sin() / 20.0;
    let model = model(&[in_place(grid(DVec2::splat(2.0), 120, ripples))]);
    let weight = |overhang: f64| {
        let (up, back) = (steepest - overhang).sin_cos();
        let camera = parallel([0.0, -10.0 * back, 10.0 * up]).camera;
        let view = View::new(camera, uvec2(3200, 2400)).unwrap();
        let finder = LineFinder::new(&model, &view, &SMOOTH);
        let mut set = finder.mesh_lines();
        set.sample(2.0);
        finder.measure_depth_steps(&mut set);
        let smooth = set.ids().filter(|&id| set.line(id).is_smooth);
        let samples = smooth.flat_map(|id| set.samples_of(id));
        let mut weights = Vec::from_iter(samples.map(|sample| sample.importance));
        weights.sort_by(f32::total_cmp);
        f64::from(weights[weights.len() / 2])
    };
    assert_near(weight(0.06), 0.4, 0.15);
    assert_near(weight(0.11), 0.7, 0.15);
    assert_near(weight(0.2), 1.0, 0.0);
}

#[test]
fn a_contour_that_passes_just_within_the_outline_is_not_the_outline() {
    let balls = [2.0, 0.8].map(|radius| sphere(radius, 5));
    for step in 0..24 {
        // A third of a pixel within.
        let aside = DVec2::from_angle(f64::from(15 * step).to_radians()) * (1.2 - 0.007);
        let place = DAffine3::from_translation(DVec3::new(aside.x, -4.0, aside.y));
        let model = model(&[in_place(balls[0].clone()), (balls[1].clone(), place)]);
        let map = ViewMap::build(&model, &front(), &SMOOTH);
        let is_outline_of = |ball: u32| {
            let mut own = map.edge_ids().filter(|&id| map.edge(id).instance.0 == ball);
            own.any(|id| map.is_outer_contour(id))
        };
        assert_eq!([0, 1].map(is_outline_of), [true, false], "{step}");
    }
}
