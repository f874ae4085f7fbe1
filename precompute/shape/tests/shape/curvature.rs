use std::collections::BTreeMap;
use std::f32::consts::TAU;

use drypoint_cache::{Jet, Level, Lod};
use drypoint_geometry::reduce;
use drypoint_import::RawMesh;
use drypoint_samples::{cylinder, displace, grid, sphere, torus};
use drypoint_shape::Surface;
use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::Part;

/// Checks both estimators against `truth`: the greater and lesser curvature, and the direction of
/// the greater where there is one.
fn check(
    mesh: &RawMesh,
    level: Level,
    truth: impl Fn(Vec3, Vec3) -> Option<([f32; 2], Option<Vec3>)>,
) {
    let part = Part::of(mesh);
    let geometry = &part.geometry;
    let (principal, shape) = (part.principals(), part.shape(level));
    let mut checked = 0;
    for (vertex, at) in principal.iter().enumerate() {
        let normal = geometry.vertices[vertex].normal.get();
        let Some((curvatures, direction)) = truth(part.position(vertex), normal) else {
            continue;
        };
        let jet = Jet::from(shape.curvature[vertex]);
        let [u, v] = Jet::frame(normal, jet.normal);
        let across = Vec2::from_angle(jet.deviator.to_angle() / 2.0);
        let smoothed =
            [1.0, -1.0].map(|sign| (jet.mean + sign * jet.deviator.length()) / level.sigma());
        for (found, found_direction) in [
            (at.curvatures, at.direction),
            (smoothed, u * across.x + v * across.y),
        ] {
            let error = Vec2::from(found) / part.scale() - Vec2::from(curvatures);
            assert!(
                error.abs().max_element() < 0.06 * curvatures[0],
                "{found:?} for {curvatures:?}"
            );
            let agreement = direction.map_or(1.0, |direction| direction.dot(found_direction).abs());
            assert!(
                agreement > 0.995,
                "{agreement} {found:?} {:?}",
                at.curvatures
            );
        }
        checked += 1;
    }
    assert!(checked > 1000);
}

#[test]
fn a_sphere_curves_alike_everywhere_at_any_size() {
    for radius in [1e-4, 3.0, 5e4] {
        check(&sphere(radius, 5), Level(-6), |_, _| {
            Some(([1.0 / radius as f32; 2], None))
        });
    }
}

#[test]
fn a_cylinder_curves_one_way_right_up_to_its_creases() {
    check(&cylinder(2.0, 4.0, 128, 40), Level(-6), |_, normal| {
        (normal.z.abs() < 0.5).then(|| ([0.5, 0.0], Some(Vec3::Z.cross(normal))))
    });
}

#[test]
fn a_torus_is_convex_outside_and_a_saddle_inside() {
    check(&torus(3.0, 1.0, 240, 80), Level(-8), |point, normal| {
        let from_axis = point.xy().length();
        let round_axis = point.xy().perp().extend(0.0) / from_axis;
        Some((
            [1.0, (from_axis - 3.0) / from_axis],
            Some(round_axis.cross(normal)),
        ))
    });
}

#[test]
fn gaussian_curvature_adds_up_as_gauss_and_bonnet_say() {
    for (mesh, characteristic) in [(sphere(1.0, 4), 2.0), (torus(2.0, 0.7, 120, 48), 0.0)] {
        let principal = Part::of(&mesh).principals();
        let total: f32 = principal
            .iter()
            .map(|at| at.curvatures[0] * at.curvatures[1] * at.area)
            .sum();
        assert!((total - TAU * characteristic).abs() < 0.15, "{total}");
    }
}

#[test]
fn a_reduced_mesh_has_about_the_curvature_of_the_full_one() {
    let grooves = |p: DVec3| -0.02 * (-((6.0 * p.x + 2.0 * p.z).sin() / 0.25).powi(2)).exp();
    let full = Part::of(&displace(&sphere(1.0, 6), grooves)).geometry;
    let level = Level((1.5 * full.smooth_edge.unwrap()).log2().floor() as i8);
    let reduced = reduce(&full, Lod(2 * level.0)).geometry;
    assert!(reduced.faces.len() * 3 < full.faces.len());

    // The reduced mesh's vertices are some of the full one's.
    let [full, reduced] = [full, reduced].map(|geometry| {
        let surface = Surface::new(&geometry);
        let curvature = surface.shape(&surface.saliency(), level).curvature;
        let places = geometry
            .vertices
            .iter()
            .map(|vertex| vertex.position.to_array().map(f32::to_bits));
        let means = curvature.iter().map(|&packed| Jet::from(packed).mean);
        places.zip(means).collect::<BTreeMap<_, _>>()
    });
    let norm = |value: fn(f32, f32) -> f32| {
        let squares = reduced
            .iter()
            .map(|(place, &own)| value(own, full[place]).powi(2));
        squares.sum::<f32>().sqrt()
    };
    let [size, error] =
        [norm(|own, _| own), norm(|own, full| own - full)].map(|x| x / norm(|_, full| full));
    assert!((size - 1.0).abs() < 0.1 && error < 0.3, "{size} {error}");
}

#[test]
fn a_wave_has_the_derivative_of_its_curvature() {
    let (amplitude, frequency, along) = (0.004, 8.0, Vec2::new(0.8, 0.6));
    let wave = |p: DVec2| f64::from(amplitude * (frequency * p.as_vec2().dot(along)).sin());
    let (part, level) = (Part::of(&grid(DVec2::splat(2.0), 160, wave)), Level(-8));
    let shape = part.shape(level);
    let (sigma, most) = (level.sigma() * part.scale(), amplitude * frequency.powi(3));
    let inside = (0..shape.curvature.len()).filter(|&v| part.position(v).abs().max_element() < 0.8);
    assert!(inside.clone().count() > 1000);
    for vertex in inside {
        let jet = Jet::from(shape.curvature[vertex]);
        let [u, v] = Jet::frame(part.geometry.vertices[vertex].normal.get(), jet.normal);
        let derivative = |d: Vec2| {
            let once = Vec2::new(d.dot(u.xy()), d.dot(v.xy()));
            (jet.slope.dot(once) + jet.skew.dot(once.rotate(once).rotate(once))) / (sigma * sigma)
        };
        let truth = most
            * (frequency * part.position(vertex).xy().dot(along)).cos()
            * jet.normal.z.signum();
        assert!(
            (derivative(along) - truth).abs() < 0.1 * most,
            "{} for {truth} of {most}",
            derivative(along)
        );
        assert!(derivative(along.perp()).abs() < 0.05 * most);
    }
}
