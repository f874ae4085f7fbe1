//! A style's own functions.

use crate::scenes::*;

fn each_point(body: &str) -> String {
    format!("function(stroke) for i, point in stroke.points do {body} end end")
}

#[test]
fn a_shader_writes_every_attribute() {
    let body = "point.y += 10 * point.t; point.thickness = 4; point.left += point.s; point.color = '#00ff0080'; point.alpha /= 2";
    let point = at_x(&line().shaded(&each_point(body)), 200.0);
    assert_near(
        [point.position.y, point.thickness[0], point.thickness[1]],
        [155.0, 102.0, 2.0],
        0.01,
    );
    assert_near(point.color, [0.0, 1.0, 0.0, 0.25], 0.01);
}

#[test]
fn a_shader_leaves_alone_the_colours_that_it_does_not_set() {
    let shader = each_point("if point.x > 250 then point.color = vector.create(0, 0, 1) end");
    for (paint, green) in [("'#ff0000'", 0.0), ("rgb(1, its.t, 0)", 0.25)] {
        let stroke = line().shaded(&format!("color({paint}), {shader}"));
        assert_near(at_x(&stroke, 150.0).color, [1.0, green, 0.0, 1.0], 0.01);
        assert_near(at_x(&stroke, 280.0).color, [0.0, 0.0, 1.0, 1.0], 0.01);
    }
}

#[test]
fn a_shader_removes_and_adds_points() {
    let shader = "function(stroke)
        local points = stroke.points
        local peak = points[41]:copy()
        peak.y -= 75
        stroke.points = { points[1], peak, points[#points] }
    end, thickness(its.world_x / 100)";
    let stroke = line().shaded(shader);
    assert_near(
        [stroke.length(), at_x(&stroke, 200.0).width()],
        [250.0, 2.0],
        0.01,
    );
    assert!(
        line()
            .chained(":shade(function(stroke) stroke.points = {} end)")
            .is_empty()
    );
}

#[test]
fn a_function_serves_as_any_rule() {
    assert_eq!(
        comb()
            .layer(":select(function(edge) return edge.length > 195 end):chain()")
            .len(),
        2
    );
    assert_eq!(
        lengths(&line().chained(":split(function(point) return point.x == 150 end)")),
        [50, 150]
    );
    assert_near(
        [at_x(
            &line().shaded("thickness(function(point) return point.x / 50 end)"),
            250.0,
        )
        .width()],
        [5.0],
        0.01,
    );
}

#[test]
fn points_and_curves_know_every_property() {
    let checks = "
        assert(stroke.kind == 'crease' and table.find(stroke.kinds, 'contour'))
        assert(stroke.part_name == 'post' and stroke.material_name == 'paint' and stroke.occludees[1] == 'beam')
        assert(stroke.closed == true and stroke:part('p*') and #stroke.occluders == 0 and stroke.length == 440)
        assert(point.visible == true and point.hidden == false and point.depth == 890)
        assert((point.occludee == 'beam') == point:in_front_of('beam'))
        assert(point.surface_color == vector.create(1, 0, 0))
        assert(vector.magnitude(point.world - vector.create(point.x, point.y, -110)) < 0.01)
        assert(math.abs(vector.dot(point.normal, point.other_normal)) < 0.01)
        assert(vector.dot(point.normal_2d, vector.create(point.x - 200, point.y - 150, 0)) > 0)
        assert(math.abs(vector.dot(point.normal_2d, point.tangent)) < 0.01)
        assert(point:density(8) == point:get(density) and point:density(8) ~= point:density(16) and point.index == i)
        assert(scene.width == 400 and scene.height == 300 and scene.aspect > 1.3 and scene.scale == 1 and scene.fov == 0)
        assert(scene.eye.z == -1000 and scene.target.x == 200 and scene.up.y == -1)
        assert(scene.low.x == 100 and scene.high.x == 300 and scene.diagonal > 300)
        point.thickness = 7";
    let source = format!(
        "local density = its.density(8) layer('a'):select(is.visible, is.part('post')):chain():shade({}):draw()",
        each_point(checks)
    );
    assert_eq!(
        post_and_beam().draw(&source).layers[0].strokes[0].points[0].width(),
        7.0
    );
}

#[test]
fn math_random_repeats_from_run_to_run() {
    let draw = || {
        line()
            .shaded(&each_point("point.y += math.random()"))
            .positions()
    };
    assert_eq!(draw(), draw());
    assert!(draw().len() > 20);
}
