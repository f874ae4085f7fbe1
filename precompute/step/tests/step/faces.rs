//! Faces on each kind of surface, with the seams and poles that exporters leave implicit.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4, PI, SQRT_2, TAU};

use drypoint_step::Join;
use glam::DVec3;

use crate::writer::{Id, Writer};
use crate::*;

#[test]
fn a_cylinder_needs_no_seam() {
    let mut file = Writer::default();
    let solid = file.cylinder(3.0, 10.0);
    let mesh = mesh_of(&file.part(solid));
    assert_solid(&mesh, 78.0 * PI, 90.0 * PI);
    assert_near(joined_length(&mesh, Join::Sharp), 12.0 * PI, 1e-3);
    for point in corners(&mesh).flatten() {
        assert_near(point.truncate().length(), 3.0, 1e-12);
    }
}

#[test]
fn a_seam_is_not_an_edge() {
    let mut file = Writer::default();
    let [low, high] = [0.0, 10.0].map(|z| file.vertex([3.0, 0.0, z]));
    let [bottom, top] = [(&low, 0.0), (&high, 10.0)].map(|(vertex, z)| {
        let circle = file.upright("CIRCLE", z, &[3.0]);
        file.edge(vertex, vertex, &circle)
    });
    let line = file.line([3.0, 0.0, 0.0], DVec3::Z);
    let seam = file.edge(&low, &high, &line);
    let side = file.upright("CYLINDRICAL_SURFACE", 0.0, &[3.0]);
    let rim = [
        (&bottom, true),
        (&seam, true),
        (&top, false),
        (&seam, false),
    ];

    let mut pierced = file.clone();
    let on = |u: f64, v: f64| DVec3::new(3.0 * u.cos(), 3.0 * u.sin(), v);
    let across_seam = window(&mut pierced, on, [0.1, 5.0], [0.5, 2.0]);
    let face = pierced.face(&side, true, &[&rim, &[(&across_seam, true)]]);
    assert_covers(&mesh_of(&pierced.part(face)), 57.0 * PI);

    let side = file.face(&side, true, &[&rim]);
    let faces = [
        side,
        file.disc(&bottom, 0.0, false),
        file.disc(&top, 10.0, true),
    ];
    let solid = file.solid(&faces);
    let mesh = mesh_of(&file.part(solid));
    assert_solid(&mesh, 78.0 * PI, 90.0 * PI);
    assert_near(joined_length(&mesh, Join::Sharp), 12.0 * PI, 1e-3);
    assert_eq!(joined_length(&mesh, Join::Tangent), 0.0);
}

#[test]
fn a_cone_ends_at_its_tip_whichever_way_its_loop_runs() {
    for sense in [false, true] {
        let mut file = Writer::default();
        let ring = file.ring(2.0, 0.0, 1.0);
        let cone = file.upright("CONICAL_SURFACE", 0.0, &[2.0, FRAC_PI_4]);
        let faces = [
            file.face(&cone, true, &[&[(&ring, sense)]]),
            file.disc(&ring, 0.0, true),
        ];
        let solid = file.solid(&faces);
        assert_solid(
            &mesh_of(&file.part(solid)),
            4.0 * PI * (1.0 + SQRT_2),
            8.0 * PI / 3.0,
        );
    }
}

#[test]
fn closed_surfaces_need_no_boundary() {
    for (name, radii, area, enclosed) in [
        ("SPHERICAL_SURFACE", &[2.0][..], 16.0 * PI, 32.0 * PI / 3.0),
        (
            "TOROIDAL_SURFACE",
            &[5.0, 2.0],
            40.0 * PI * PI,
            40.0 * PI * PI,
        ),
    ] {
        let mut file = Writer::default();
        let (surface, vertex) = (file.upright(name, 0.0, radii), file.vertex([0.0, 0.0, 2.0]));
        let path = file.add(format!("VERTEX_LOOP('',{vertex})"));
        let bound = file.add(format!("FACE_BOUND('',{path},.T.)"));
        let face = file.add(format!("ADVANCED_FACE('',({bound}),{surface},.T.)"));
        let solid = file.solid(&[face]);
        assert_solid(&mesh_of(&file.part(solid)), area, enclosed);
    }
}

#[test]
fn the_sense_of_a_loop_picks_the_side_of_a_sphere_about_any_axis() {
    for axis in [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 0.8, 0.6]] {
        for (sense, area) in [(true, 20.0 * PI), (false, 80.0 * PI)] {
            let mut file = Writer::default();
            let (ring, frame) = (file.ring(4.0, 3.0, 0.0), file.frame(DVec3::ZERO, axis));
            let sphere = file.add(format!("SPHERICAL_SURFACE('',{frame},5.)"));
            let face = file.face(&sphere, true, &[&[(&ring, sense)]]);
            let mesh = mesh_of(&file.part(face));
            assert_covers(&mesh, area);
            assert_near(border_length(&mesh), 8.0 * PI, 1e-3);
        }
    }
}

#[test]
fn a_fillet_is_tangent_and_a_split_face_is_not() {
    let mut file = Writer::default();
    let rings = [(3.0, 0.0), (3.0, 2.0), (3.0, 4.0), (2.0, 5.0)];
    let [a, b, c, d] = rings.map(|(radius, z)| file.ring(radius, z, z));
    let cylinder = file.upright("CYLINDRICAL_SURFACE", 0.0, &[3.0]);
    let torus = file.upright("TOROIDAL_SURFACE", 4.0, &[2.0, 1.0]);
    let mut band =
        |surface, low, high| file.face(surface, true, &[&[(low, true)], &[(high, false)]]);
    let sides = [
        band(&cylinder, &a, &b),
        band(&cylinder, &b, &c),
        band(&torus, &c, &d),
    ];
    let ends = [file.disc(&a, 0.0, false), file.disc(&d, 5.0, true)];
    let solid = file.solid(&[&sides[..], &ends].concat());
    let mesh = mesh_of(&file.part(solid));
    let enclosed = 40.0 * PI + TAU * (2.0 * FRAC_PI_4 + 1.0 / 3.0);
    assert_solid(&mesh, 37.0 * PI + TAU * (PI + 1.0), enclosed);
    for (join, radii) in [(Join::Sharp, 3.0), (Join::Seam, 3.0), (Join::Tangent, 5.0)] {
        assert_near(joined_length(&mesh, join), TAU * radii, 1e-3);
    }
}

#[test]
fn faces_that_disagree_about_the_outside_still_join_smoothly() {
    let mut file = Writer::default();
    let [outer, inner] = [3.0, 2.0].map(|radius| file.ring(radius, 0.0, 0.0));
    let plane = file.upright("PLANE", 0.0, &[]);
    let washer = file.face(&plane, true, &[&[(&outer, true)], &[(&inner, false)]]);
    for (is_forward, sense) in [(false, true), (false, false), (true, false)] {
        let mut file = file.clone();
        let disc = file.face(&plane, is_forward, &[&[(&inner, sense)]]);
        let sheet = file.sheet(&[washer.clone(), disc]);
        let mesh = mesh_of(&file.part(sheet));
        assert_near(joined_length(&mesh, Join::Seam), 2.0 * TAU, 1e-3);
        assert_covers(&mesh, 9.0 * PI);
    }
}

#[test]
fn a_bent_tube_is_cut_open_along_its_length() {
    let mut file = Writer::default();
    let [a, b] = [(DVec3::X, DVec3::Y), (DVec3::Y, DVec3::NEG_X)].map(|(out, onward)| {
        let (frame, vertex) = (file.frame(5.0 * out, onward), file.vertex(6.0 * out));
        let circle = file.add(format!("CIRCLE('',{frame},1.)"));
        file.edge(&vertex, &vertex, &circle)
    });
    let torus = file.upright("TOROIDAL_SURFACE", 0.0, &[5.0, 1.0]);
    let face = file.face(&torus, true, &[&[(&a, true)], &[(&b, false)]]);
    let mesh = mesh_of(&file.part(face));
    assert_covers(&mesh, 5.0 * PI * PI);
    assert_near(border_length(&mesh), 2.0 * TAU, 2e-3);
}

/// A clockwise ellipse in a surface's parameters.
fn window(
    file: &mut Writer,
    on: impl Fn(f64, f64) -> DVec3,
    [u, v]: [f64; 2],
    radii: [f64; 2],
) -> Id {
    let angles = (0..=200).map(|step| -TAU * f64::from(step % 200) / 200.0);
    let points = angles.map(|angle| on(u + radii[0] * angle.cos(), v + radii[1] * angle.sin()));
    file.polygon(&Vec::from_iter(points))
}

#[test]
fn a_seam_finds_its_way_through_holes_that_block_every_straight_one() {
    let mut file = Writer::default();
    let on = |u: f64, v: f64| DVec3::new(3.0 * u.cos(), 3.0 * u.sin(), v);
    let mut edges = vec![file.ring(3.0, 0.0, 0.0)];
    for row in 1..5 {
        let centre = [1.9 * f64::from(row), 2.0 * f64::from(row)];
        edges.push(window(&mut file, on, centre, [2.0, 0.7]));
    }
    let top = file.ring(3.0, 10.0, 0.0);
    let loops = Vec::from_iter(
        edges
            .iter()
            .map(|edge| [(edge, true)])
            .chain([[(&top, false)]]),
    );
    let side = file.upright("CYLINDRICAL_SURFACE", 0.0, &[3.0]);
    let face = file.face(
        &side,
        true,
        &Vec::from_iter(loops.iter().map(|path| &path[..])),
    );
    let mesh = mesh_of(&file.part(face));
    assert_covers(&mesh, 60.0 * PI - 4.0 * PI * 6.0 * 0.7);
    // Each ellipse is 24.49 round. An open seam would add twice the height.
    assert_near(border_length(&mesh), 12.0 * PI + 4.0 * 24.49, 2e-3);
}

#[test]
fn a_torus_may_be_all_that_is_outside_a_hole() {
    let on = |u: f64, v: f64| {
        DVec3::new(u.cos(), u.sin(), 0.0) * (5.0 + 2.0 * v.cos()) + DVec3::Z * 2.0 * v.sin()
    };
    let areas = [true, false].map(|sense| {
        let mut file = Writer::default();
        let hole = window(&mut file, on, [0.0, 0.0], [0.2, 0.5]);
        let torus = file.upright("TOROIDAL_SURFACE", 0.0, &[5.0, 2.0]);
        let face = file.face(&torus, true, &[&[(&hole, sense)]]);
        mesh_of(&file.part(face)).area
    });
    assert!(areas[0] > 50.0 * areas[1]);
    assert_near(areas[0] + areas[1], 40.0 * PI * PI, 3e-4);
}

/// The corners and the middles of the sides of a square, with the weights that make it a circle.
fn circle_controls() -> impl Iterator<Item = (f64, f64, f64)> + Clone {
    (0..9).map(|step| {
        let (sine, cosine) = (FRAC_PI_4 * f64::from(step)).sin_cos();
        (
            cosine.round(),
            sine.round(),
            [1.0, FRAC_1_SQRT_2][step as usize % 2],
        )
    })
}

/// A rational spline that is a ball of radius 2, with a seam and two poles.
fn spline_ball(file: &mut Writer) -> Id {
    let (mut points, mut weights) = (Vec::new(), Vec::new());
    for (x, y, weight) in circle_controls() {
        let profile = circle_controls().take(5);
        let row = profile
            .clone()
            .map(|(down, out, _)| file.point(2.0 * DVec3::new(x * out, y * out, -down)));
        points.push(format!("({})", Vec::from_iter(row).join(",")));
        let row = profile.map(|(.., own)| format!("{:?}", weight * own));
        weights.push(format!("({})", Vec::from_iter(row).join(",")));
    }
    file.add(format!(
        "(BOUNDED_SURFACE()B_SPLINE_SURFACE(2,2,({}),.UNSPECIFIED.,.U.,.F.,.F.)\
         B_SPLINE_SURFACE_WITH_KNOTS((3,2,2,2,3),(3,2,3),(0.,1.,2.,3.,4.),(0.,.5,1.),.UNSPECIFIED.)\
         GEOMETRIC_REPRESENTATION_ITEM()RATIONAL_B_SPLINE_SURFACE(({}))REPRESENTATION_ITEM('')SURFACE())",
        points.join(","),
        weights.join(","),
    ))
}

/// The arc from the south pole of a ball of radius 2 to the north pole.
fn meridian(file: &mut Writer) -> Id {
    let (frame, [south, north]) = (
        file.frame(DVec3::ZERO, DVec3::NEG_Y),
        [-2.0, 2.0].map(|z| file.point([0.0, 0.0, z])),
    );
    let circle = file.add(format!("CIRCLE('',{frame},2.)"));
    file.add(format!(
        "TRIMMED_CURVE('',{circle},({south}),({north}),.T.,.CARTESIAN.)"
    ))
}

fn revolved_ball(file: &mut Writer) -> Id {
    let (profile, origin) = (meridian(file), file.point(DVec3::ZERO));
    let axis = file.add(format!("AXIS1_PLACEMENT('',{origin},$)"));
    file.add(format!("SURFACE_OF_REVOLUTION('',{profile},{axis})"))
}

#[test]
fn a_ball_is_the_same_on_any_surface_and_within_any_boundary() {
    let exact = |file: &mut Writer| file.upright("SPHERICAL_SURFACE", 0.0, &[2.0]);
    for ball in [exact, spline_ball, revolved_ball] {
        for boundary in ["none", "seam", "equator", "through the poles"] {
            let mut file = Writer::default();
            let surface = ball(&mut file);
            let halves = |file: &mut Writer, edge| {
                [true, false]
                    .map(|sense| file.face(&surface, true, &[&[(&edge, sense)]]))
                    .to_vec()
            };
            let faces = match boundary {
                "none" => vec![file.face(&surface, true, &[])],
                "seam" => {
                    let (curve, [south, north]) = (
                        meridian(&mut file),
                        [-2.0, 2.0].map(|z| file.vertex([0.0, 0.0, z])),
                    );
                    let seam = file.edge(&south, &north, &curve);
                    vec![file.face(&surface, true, &[&[(&seam, true), (&seam, false)]])]
                }
                "equator" => {
                    let edge = file.ring(2.0, 0.0, 1.0);
                    halves(&mut file, edge)
                }
                _ => {
                    let (frame, vertex) = (
                        file.frame(DVec3::ZERO, DVec3::X),
                        file.vertex([0.0, 1.2, 1.6]),
                    );
                    let circle = file.add(format!("CIRCLE('',{frame},2.)"));
                    let edge = file.edge(&vertex, &vertex, &circle);
                    halves(&mut file, edge)
                }
            };
            let solid = file.solid(&faces);
            let mesh = mesh_of(&file.part(solid));
            println!("{boundary}");
            assert_solid(&mesh, 16.0 * PI, 32.0 * PI / 3.0);
            assert_eq!(
                joined_length(&mesh, Join::Sharp) + joined_length(&mesh, Join::Tangent),
                0.0
            );
        }
    }
}

#[test]
fn an_offset_and_an_extrusion_are_where_their_definitions_say() {
    let mut file = Writer::default();
    let (circle, up) = (
        file.upright("CIRCLE", 0.0, &[2.0]),
        file.direction(DVec3::Z),
    );
    let along = file.add(format!("VECTOR('',{up},3.)"));
    let tube = file.add(format!("SURFACE_OF_LINEAR_EXTRUSION('',{circle},{along})"));
    let wider = file.add(format!("OFFSET_SURFACE('',{tube},1.,.F.)"));
    let [low, high] = [0.0, 10.0].map(|z| file.ring(3.0, z, z));
    let side = file.face(&wider, true, &[&[(&low, true)], &[(&high, false)]]);
    let faces = [
        side,
        file.disc(&low, 0.0, false),
        file.disc(&high, 10.0, true),
    ];
    let solid = file.solid(&faces);
    assert_solid(&mesh_of(&file.part(solid)), 78.0 * PI, 90.0 * PI);

    let mut file = Writer::default();
    let ball = spline_ball(&mut file);
    let wider = file.add(format!("OFFSET_SURFACE('',{ball},1.,.F.)"));
    let face = file.face(&wider, true, &[]);
    assert_solid(&mesh_of(&file.part(face)), 36.0 * PI, 36.0 * PI);
}

#[test]
fn circles_that_all_but_touch_do_not_cross() {
    let mut file = Writer::default();
    let (outer, frame) = (
        file.ring(5.0, 0.0, 0.013),
        file.frame([1.9999, 0.0, 0.0], DVec3::Z),
    );
    let (vertex, circle) = (
        file.vertex([4.9999, 0.0, 0.0]),
        file.add(format!("CIRCLE('',{frame},3.)")),
    );
    let (inner, plane) = (
        file.edge(&vertex, &vertex, &circle),
        file.upright("PLANE", 0.0, &[]),
    );
    let face = file.face(&plane, true, &[&[(&outer, true)], &[(&inner, false)]]);
    let mesh = mesh_of(&file.part(face));
    assert_covers(&mesh, 16.0 * PI);
    let is_on_a_circle = |p: DVec3| {
        (p.length() - 5.0)
            .abs()
            .min((p.distance(DVec3::X * 1.9999) - 3.0).abs())
            < 1e-9
    };
    assert!(corners(&mesh).flatten().all(is_on_a_circle));
}

#[test]
fn triangles_keep_near_the_surface_at_any_tolerance() {
    let mut file = Writer::default();
    let ball = spline_ball(&mut file);
    let face = file.face(&ball, true, &[]);
    let body = &try_read(&file.part(face)).unwrap().bodies[0];
    for tolerance in [0.01, 0.001, 0.0001] {
        let mesh = body.tessellate(tolerance);
        let depths = corners(&mesh).map(|[a, b, c]| 2.0 - ((a + b + c) / 3.0).length());
        let deepest = depths.fold(0.0, f64::max);
        assert!((0.5..2.5).contains(&(deepest / tolerance)), "{deepest}");
    }
}
