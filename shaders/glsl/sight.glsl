// Whether a point of a line can be seen, from the depth buffer.
#include "frame.glsl"

// Slack in pixels of depth. An exact line lies on its faces; a smooth one only near them.
const float EXACT_SLACK = 0.3;
const float SMOOTH_SLACK = 1.5;
// A steeper face is treated as this steep, or it would excuse any occluder.
const float STEEPEST = 10.0;

float closenessAt(vec2 point) {
    uvec2 pixel = uvec2(clamp(point, vec2(frame.window.xy), vec2(frame.window.zw)));
    return depthAt(pixel.y * frame.size.x + pixel.x);
}

float depthUnitAt(float closeness) { return frame.depth_unit.x * closeness + frame.depth_unit.y; }

// A point is seen if, at any of four pixels round it, nothing lies before its own surface's plane.
// So neither its own surface nor the width of the ink can cut a line. A smooth contour lies inside
// the mesh's own, and looks past that instead: `near` and `far` away, to either side.
bool isSeen(vec3 point, vec2 near, vec2 far, uint flags, vec2 slope, float extraSlack) {
    bool isInterpolated = (flags & (KIND_BITS | LINE_EXACT)) == CONTOUR;
    bool isExact = has(flags, LINE_EXACT);
    float slack = extraSlack + (isExact ? EXACT_SLACK + 0.05 * length(slope) : SMOOTH_SLACK + 0.4 * length(slope));
    // Every other line lies on edges that a reduced mesh keeps, or was found on that mesh.
    if ((flags & KIND_BITS) == INTERSECTION) slack += frame.reduction_error * length(vec3(slope, 1));
    float unit = depthUnitAt(point.z);
    vec2 corner = floor(point.xy - 0.5) + 0.5;
    bool seen = false;
    for (int k = 0; k < 4; k++) {
        vec2 tap = isInterpolated ? point.xy + (k < 2 ? near : far) * (float(k & 1) * 2.0 - 1.0) : corner + vec2(k & 1, k >> 1);
        seen = closenessAt(tap) <= point.z + unit * (dot(slope, tap - point.xy) + slack) || seen;
    }
    return seen;
}
