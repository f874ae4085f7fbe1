//! The same picture by every route, with any workgroups and limits, and however passes overlap.

use drypoint_cache::LineKind;
use drypoint_gpu::Timing;
use drypoint_import::RawMesh;
use drypoint_lines::{Projection, View};
use drypoint_passes::{GpuModel, PassSettings, Route, Show, SliceLimits};
use drypoint_samples::{cuboid, merge, torus};
use glam::{DVec3, IVec2, UVec2};

use crate::frame::moved;
use crate::support::*;

/// Curvature lines; large triangles that pass behind the eye; and faces seen edge-on.
fn scenes() -> [(RawMesh, View); 3] {
    let block = cuboid(DVec3::new(1.0, 0.6, 0.8));
    let room = merge(&[
        cuboid(DVec3::splat(9.0)),
        moved(&block, [0.8, 0.0, 0.0]),
        torus(0.6, 0.2, 24, 12),
    ]);
    let from_inside = view([2.0, 1.5, 3.5], Projection::Perspective { fov: 100.0 });
    [
        (carved_ball(), three_quarters()),
        (room, from_inside),
        (block, from_above(1.5)),
    ]
}

#[test]
fn every_route_draws_the_same_picture() {
    for (mesh, view) in scenes() {
        let compute = Fixture::new(mesh.clone()).draw(&view, &usual());
        for route in routes().filter(|&route| route != Route::Compute) {
            let other = Fixture::by(route, mesh.clone()).draw(&view, &usual());
            let mismatch = other.mismatch(&compute, 1);
            assert!(mismatch < 0.003, "{route}: {mismatch}");
        }
    }
}

#[test]
fn what_the_host_finds_hidden_is_skipped_and_changes_nothing() {
    // A wall hides half of the ball.
    let wall = moved(&cuboid(DVec3::new(2.0, 4.0, 0.1)), [1.0, 0.0, 3.0]);
    let [compute, host] = [Route::Compute, Route::Host].map(|route| {
        let mesh = merge(&[carved_ball(), wall.clone()]);
        Fixture::by(route, mesh).draw(&from_above(3.0), &usual())
    });
    assert!(host.mismatch(&compute, 0) < 0.003);
    let clusters = [host.stats.clusters, compute.stats.clusters];
    assert!(3 * clusters[0] < 2 * clusters[1], "{clusters:?}");
}

#[test]
fn the_host_draws_what_leaves_the_page_on_every_side() {
    let view = View::new(from_above(0.9).camera, UVec2::new(203, 157)).unwrap();
    let [compute, host] = [Route::Compute, Route::Host]
        .map(|route| Fixture::by(route, carved_ball()).draw(&view, &usual()));
    assert!(host.pixels == compute.pixels);
}

#[test]
fn wide_workgroups_and_the_least_limits_draw_the_same_picture() {
    assert!(LEAST_GPU.reads_by_address());
    for (mesh, view) in scenes() {
        let usual_way = Fixture::new(mesh.clone()).draw(&view, &usual());
        let mut fixture = Fixture::on(&LEAST_GPU, Route::Compute, mesh);
        fixture.renderer.use_wide_workgroups();
        let other = fixture.draw(&view, &usual());
        assert!(other.mismatch(&usual_way, 1) < 0.001);
        assert_eq!(other.curves.len(), usual_way.curves.len());
    }
}

#[test]
fn passes_that_overlap_draw_the_same_bytes_behind_fewer_barriers() {
    let mut fixture = Fixture::new(carved_ball());
    let overlapping = fixture.draw(&three_quarters(), &usual());
    fixture.renderer.timing = Timing::Isolated;
    let apart = fixture.draw(&three_quarters(), &usual());
    assert!(overlapping.pixels == apart.pixels && overlapping.curves == apart.curves);
    let barriers = [&overlapping, &apart].map(|drawn| drawn.stats.barriers);
    assert!(
        barriers[0] <= 21 && barriers[0] < barriers[1],
        "{barriers:?}"
    );
    assert!(apart.stats.least_bytes.iter().all(|&bytes| bytes > 0));
}

#[test]
fn heavy_work_that_is_cut_into_submissions_draws_the_same_bytes() {
    let [(ball, outside), (room, inside), _] = scenes();
    let shaded = PassSettings {
        show: Show::Shaded,
        ..usual()
    };
    for route in routes() {
        for (mesh, view, clusters) in [(ball.clone(), outside, 7), (room.clone(), inside, 2)] {
            let mut fixture = Fixture::by(route, mesh);
            let whole = fixture.draw(&view, &shaded);
            fixture.renderer.slice_limits = SliceLimits { clusters, area: 20 };
            let cut = fixture.draw(&view, &shaded);
            assert!(
                whole.stats.submissions == 1 && cut.stats.submissions > 6,
                "{route}"
            );
            assert!(
                whole.pixels == cut.pixels && whole.curves == cut.curves,
                "{route}"
            );
        }
    }
}

#[test]
fn a_curve_of_very_many_segments_gets_the_rounds_that_it_needs() {
    // A coil, which is one curve of 60,000 segments.
    let point = |k: u32| {
        let (angle, radius) = (f64::from(k) * 1e-3, 50.0 + f64::from(k) * 4e-3);
        [300.0 + radius * angle.cos(), 300.0 + radius * angle.sin()]
    };
    let mut mesh = wires(&Vec::from_iter(
        (0..60_000).map(|k| [point(k), point(k + 1)]),
    ));
    mesh.wires = (0..59_999).map(|k| [2 * k, 2 * k + 2]).collect();
    let (retries, pixels) = frame_of(mesh, &from_above(600.0), &only(&[LineKind::Wire]));
    assert!(retries > 0);
    for [x, y] in (100..59_900).step_by(50).map(point) {
        assert!(pixels[y as usize * 600 + x as usize][3] > 64, "{x} {y}");
    }
}

#[test]
fn a_picture_too_large_for_the_rasteriser_is_drawn_all_the_same() {
    let view = View::new(from_above(1.5).camera, UVec2::new(5000, 100)).unwrap();
    let drawn = Fixture::on(&LEAST_GPU, Route::Mixed, cuboid(DVec3::ONE)).draw(&view, &usual());
    assert!(drawn.has_ink_near(IVec2::new(2533, 50), 1));
}

/// The real-time frame's counts, without the exact drawing.
fn frame_of(mesh: RawMesh, view: &View, settings: &PassSettings) -> (u32, Vec<[u8; 4]>) {
    let mut fixture = Fixture::on(&LEAST_GPU, Route::Compute, mesh);
    let uploaded = GpuModel::new(&LEAST_GPU, &fixture.model, None).unwrap();
    fixture.renderer.set_model(&uploaded.into());
    let retries = fixture.renderer.draw(view, settings).unwrap().retries;
    (retries, fixture.renderer.picture().unwrap().to_vec())
}

#[test]
fn long_slivers_hide_what_is_behind_them_and_overflow_no_list() {
    // A sheet of slivers over the left half of a wire.
    const STRIPS: u32 = 3000;
    let mut mesh = wires(&[[[50.0, 300.5], [550.0, 300.5]]]);
    let start = mesh.positions.len() as u32;
    for k in 0..=STRIPS {
        let x = -290.0 + 290.0 * f64::from(k) / f64::from(STRIPS);
        (mesh.positions).extend([DVec3::new(x, -290.0, 20.0), DVec3::new(x, 290.0, 20.0)]);
    }
    for first in (start..start + 2 * STRIPS).step_by(2) {
        (mesh.triangles).extend([
            [first, first + 2, first + 1],
            [first + 1, first + 2, first + 3],
        ]);
    }
    let (retries, pixels) = frame_of(mesh, &from_above(600.0), &only(&[LineKind::Wire]));
    let row = &pixels[300 * 600..][..600];
    assert!(row[..295].iter().all(|pixel| pixel[3] == 0));
    assert!(row[305..540].iter().all(|pixel| pixel[3] > 96));
    assert_eq!(retries, 0);
}
