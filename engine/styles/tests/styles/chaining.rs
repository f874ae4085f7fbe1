use glam::DVec3;

use crate::scenes::*;

fn chains(scene: &Scene, selection: &str, arguments: &str) -> Vec<i32> {
    sorted_lengths(&scene.layer(&format!(":select({selection}):chain({arguments})")))
}

/// A level line of 200 with a branch of 50 up from its middle.
fn fork() -> Scene {
    let mut mesh = wire([
        [100.0, 150.0, 0.0],
        [200.0, 150.0, 0.0],
        [300.0, 150.0, 0.0],
    ]);
    mesh.positions.push(DVec3::new(200.0, 100.0, 0.0));
    mesh.wires.push([3, 1]);
    Scene::of(vec![("fork", mesh)])
}

#[test]
fn by_nature_follows_one_line_and_leaves_it_to_the_straighter_claim() {
    assert_eq!(
        chains(&post_and_beam(), "is.visible", "by.nature"),
        [220, 220, 440]
    );
    assert_eq!(
        sorted_lengths(&fork().layer(":sort(its.length):chain()")),
        [50, 200]
    );
    assert_eq!(chains(&fork(), "true", "by.none"), [50, 100, 100]);
}

#[test]
fn by_silhouette_joins_nothing_else() {
    assert_eq!(
        chains(&post_and_beam(), "is.visible", "by.silhouette"),
        [220, 220, 440]
    );
    assert_eq!(chains(&fork(), "true", "by.silhouette"), [50, 100, 100]);
}

#[test]
fn by_outline_goes_from_part_to_part() {
    let outline = post_and_beam().layer(":select(is.outline):chain(by.outline)");
    assert_eq!(
        (lengths(&outline), outline[0].is_closed()),
        (vec![800], true)
    );
}

#[test]
fn by_direction_stops_at_a_turn() {
    assert_eq!(
        chains(
            &post_and_beam(),
            "is.visible, is.part('post')",
            "by.direction(45)"
        ),
        [20, 20, 200, 200]
    );
}

#[test]
fn by_depth_joins_what_is_about_as_far() {
    let scene = post_and_beam();
    assert_eq!(
        chains(&scene, "is.outline", "by.depth(0.2)"),
        [180, 180, 220, 220]
    );
    assert_eq!(chains(&scene, "is.outline", "by.depth(1)"), [800]);
}

#[test]
fn by_bridging_crosses_short_occlusions_only() {
    let scene = post_and_beam();
    assert_eq!(chains(&scene, "is.visible", "by.bridging(25)"), [440, 480]);
    assert_eq!(
        chains(&scene, "is.visible", "by.bridging(15)"),
        [220, 220, 440]
    );
}

#[test]
fn passes_go_over_each_edge_again() {
    let scene = post_and_beam();
    assert_eq!(
        ink(&scene.layer(":select(is.visible):chain(by.sketchy(3))")),
        3 * 880
    );
    let strokes = line().layer(":chain({ passes = 3 }):shade(thickness(its.pass), wobble(5))");
    assert_eq!(
        strokes
            .iter()
            .map(|stroke| stroke.points[0].width())
            .collect::<Vec<_>>(),
        [1.0, 2.0, 3.0]
    );
    assert_ne!(strokes[0].positions(), strokes[1].positions());
}

#[test]
fn a_chain_may_leave_the_selection() {
    let (scene, left_end) = (post_and_beam(), "is.visible, its.x:max():below(101)");
    assert_eq!(chains(&scene, left_end, ""), [40]);
    assert_eq!(chains(&scene, left_end, "{ within = is.visible }"), [220]);
    assert_eq!(chains(&scene, left_end, "{ within = true }"), [480]);
    assert_eq!(
        chains(
            &scene,
            left_end,
            "{ within = is.visible, both_ways = false }"
        ),
        [130]
    );
    assert_eq!(
        chains(
            &scene,
            left_end,
            "{ within = true, stop = its.length:above(100) }"
        ),
        [130]
    );
}

#[test]
fn a_function_chooses_the_way() {
    let turning = "function(edge, ways)
        for _, way in ways do
            if way.meets and math.abs(way.angle) > 80 and edge.length > way.length then return way end
        end
        return nil
    end";
    assert_eq!(
        sorted_lengths(&fork().layer(&format!(":sort(-its.length):chain({turning})"))),
        [100, 150]
    );
    assert!(
        fork()
            .error("layer('a'):chain(function(edge) return edge end):draw()")
            .contains("one of its candidates")
    );
}

#[test]
fn strokes_keep_their_direction_when_seen_from_behind() {
    let mut scene = elbow();
    let front = scene.shaded("thickness(1)").points[0].position;
    scene.view = view_from(DVec3::Z * EYE_DISTANCE, 300.0);
    let back = scene.shaded("thickness(1)").points[0].position;
    assert_near([400.0 - back.x, back.y], front.to_array(), 0.01);
}
