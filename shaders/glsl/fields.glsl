// The view-dependent families as fields on the vertices: each line is where its field is zero.
#include "jet.glsl"

// The curvature families that a pipeline is built for; the others cost it nothing.
layout(constant_id = 1) const uint FAMILIES = 0;
// The queue of clusters that it searches.
layout(constant_id = 2) const uint SEARCH = 0;

// Keeps foreshortening finite at the contour.
const float LEAST_COSINE = 0.2;
// Foreshortening makes every turn look sharper; this brings apparent ridges level with true ones.
const float APPARENT_SHARE = 0.5;

// The shape in the frame of the view: x is the way to the eye in the tangent plane, y is across it.
struct Seen {
    vec3 normal, x, y;
    // Of the angle between the normal and the way to the eye.
    float cosine, sine;
    // The curvature tensor as xx, xy, yy, and its derivative as xxx, xxy, xyy, yyy.
    vec3 second;
    vec4 third;
};

struct Field {
    // Where it is not zero, `value` is a derivative along it, and changes sign with it.
    vec3 direction;
    float value;
    // The sharpness of the line, as radians in one sigma. Not positive where there is no line.
    float turn;
};

vec2 rotate(vec2 a, vec2 by) { return vec2(a.x * by.x - a.y * by.y, a.x * by.y + a.y * by.x); }

Seen seenAt(Instance instance, Vertex vertex) {
    Jet jet = jetOf(instance, vertex.index);
    vec3 toEye = towardsEye(instance, vertex.position);
    vec3 u = cross(vertex.normal, vec3(REFERENCE_X, REFERENCE_Y, REFERENCE_Z));
    u = unitOrZero(u - jet.normal * dot(jet.normal, u));
    vec3 v = cross(jet.normal, u);
    vec2 plane = vec2(dot(toEye, u), dot(toEye, v));
    vec2 x = dot(plane, plane) < 1e-12 ? vec2(1, 0) : normalize(plane);

    vec2 once = vec2(x.x, -x.y), twice = rotate(once, once);
    vec2 deviator = rotate(jet.second.yz, twice);
    vec2 slope = rotate(jet.third.xy, once), skew = rotate(jet.third.zw, rotate(twice, once));
    Seen seen;
    seen.normal = jet.normal;
    seen.x = u * x.x + v * x.y;
    seen.y = v * x.x - u * x.y;
    seen.cosine = dot(toEye, jet.normal);
    seen.sine = dot(plane, x);
    seen.second = vec3(jet.second.x + deviator.x, deviator.y, jet.second.x - deviator.x);
    seen.third = vec4(slope.x + skew.x, slope.y / 3.0 + skew.y, slope.x / 3.0 - skew.x, slope.y - skew.y);
    return seen;
}

// DeCarlo, Finkelstein, Rusinkiewicz and Santella 2003: the radial curvature is zero and rises
// towards the eye. With `side` -1 it falls: a suggestive highlight (DeCarlo and Rusinkiewicz 2007).
Field suggestive(Seen seen, float side) {
    float torsion = seen.second.y;
    float rise = seen.third.x * mix(0.4, 1.0, seen.sine) - 2.0 * torsion * torsion * seen.cosine;
    // Face on, the way to the eye swings about and the line with it.
    float steadiness = smoothstep(0.1, 0.35, seen.sine);
    return Field(vec3(0), seen.second.x, 2.0 * side * rise * steadiness / (abs(seen.cosine) + 2.0 * LEAST_COSINE));
}

// DeCarlo and Rusinkiewicz 2007: the eye lies along the lesser principal direction of a convex place.
Field principalHighlight(Seen seen) {
    return Field(vec3(0), seen.second.y, (seen.second.z - abs(seen.second.x)) * smoothstep(0.1, 0.4, seen.sine));
}

// Judd, Durand and Adelson 2007: the normal turns fastest, as measured on the page.
Field apparentRidge(Seen seen) {
    float stretch = inversesqrt(mix(seen.cosine * seen.cosine, 1.0, LEAST_COSINE * LEAST_COSINE));
    vec2 alongX = seen.second.xy * stretch, alongY = seen.second.yz;
    float mean = (dot(alongX, alongX) + dot(alongY, alongY)) / 2.0;
    vec2 deviator = vec2(mean - dot(alongY, alongY), dot(alongX, alongY));
    float spread = length(deviator);
    vec2 onPage = unitOrZero(deviator.x >= 0.0 ? vec2(spread + deviator.x, deviator.y) : vec2(deviator.y, spread - deviator.x));

    vec2 t = vec2(onPage.x * stretch, onPage.y);
    vec2 turning = seen.second.xy * t.x + seen.second.yz * t.y;
    vec3 squares = vec3(t.x * t.x, 2.0 * t.x * t.y, t.y * t.y);
    vec2 change = vec2(dot(seen.third.xyz, squares), dot(seen.third.yzw, squares));
    // A step that is straight on the page bends on the surface as the foreshortening changes.
    change -= dot(turning, t) * seen.sine * seen.cosine * stretch * stretch * seen.second.xy;
    float turn = sqrt(mean + spread) - sqrt(max(mean - spread, 0.0));
    // On a plane of symmetry it is exactly zero, and would not change sign with the direction.
    float rise = dot(unitOrZero(turning), change);
    return Field(unitOrZero(seen.x * t.x + seen.y * t.y), rise == 0.0 ? 1e-12 : rise, APPARENT_SHARE * turn * ramp(0.0, LEAST_COSINE, seen.cosine));
}

// Kolomenkin, Shimshoni and Tal 2008: curvature is zero in the direction in which it changes fastest.
// It is the same in any view, but few drawings use it, so it is not worth the cache's time.
Field demarcating(Seen seen) {
    vec4 c = seen.third;
    vec2 slope = 0.75 * vec2(c.x + c.z, c.y + c.w), skew = 0.25 * vec2(c.x - 3.0 * c.z, 3.0 * c.y - c.w);
    // One Newton step from the first harmonic's peak.
    vec2 start = unitOrZero(slope), thrice = rotate(rotate(start, start), start);
    float step = 3.0 * dot(perpendicular(thrice), skew) / (length(slope) + 9.0 * abs(dot(thrice, skew)) + 1e-20);
    vec2 g = unitOrZero(start + perpendicular(start) * clamp(step, -0.5, 0.5));
    return Field(vec3(0), dot(seen.second, vec3(g.x * g.x, 2.0 * g.x * g.y, g.y * g.y)), length(slope));
}

Field fieldOf(uint kind, Seen seen) {
    if (has(FAMILIES, 1u << DEMARCATING) && kind == DEMARCATING) return demarcating(seen);
    if (has(FAMILIES, 1u << APPARENT_RIDGE) && kind == APPARENT_RIDGE) return apparentRidge(seen);
    if (has(FAMILIES, 1u << PRINCIPAL_HIGHLIGHT) && kind == PRINCIPAL_HIGHLIGHT) return principalHighlight(seen);
    return suggestive(seen, kind == SUGGESTIVE ? 1.0 : -1.0);
}

// The value at `b`, measured along the direction at `a`.
float alignedValue(Field a, Field b) { return dot(a.direction, b.direction) < 0.0 ? -b.value : b.value; }

bool isCrossed(Field a, Field b) {
    bool comparable = a.direction == vec3(0) || abs(dot(a.direction, b.direction)) > 0.5;
    return comparable && (a.value < 0.0) != (alignedValue(a, b) < 0.0);
}

// Where the line crosses from `a` to `b`, as a share of the way.
float crossing(Field a, Field b) { return saturate(a.value / (a.value - alignedValue(a, b))); }

float importanceOfTurn(float turn, float saliency) {
    turn = max(turn, 0.0) * (0.5 + saliency);
    return turn / (turn + MIDDLE_TURN);
}
