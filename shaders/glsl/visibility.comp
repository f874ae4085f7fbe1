// Tests each sample against the depth buffer, and measures the step in depth across its line.
// An exact drawing skips this pass, since its lines arrive with both.
#include "emphasis.glsl"
#include "sight.glsl"

layout(local_size_x = GROUP) in;

// Pixels to either side at which depth is compared: for the step, and for an exact line's outline.
const float SIDE = 1.5, BESIDE = 0.75;
// Pixels to either side at which a smooth contour looks past the mesh's own.
const float PAST_NEAR = 0.9, PAST_FAR = 2.0;

void main() {
    uint index = ITEM_INDEX;
    if (index >= sampleCount()) return;
    vec3 found = sampleAt(index).found.xyz;
    uint flags = sampleAt(index).flags;
    Walk walk = walkFrom(index);

    // A smooth line's own segment may be a speck that points anywhere.
    vec2 chord = sampleAt(along(walk, 2)).found.xy - sampleAt(along(walk, -2)).found.xy;
    vec2 across = has(flags, LINE_HARD) || chord == vec2(0) ? sampleAt(index).across : perpendicular(unitOrZero(chord));
    bool seen = isSeen(found, PAST_NEAR * across, PAST_FAR * across, flags, unpackHalf2x16(sampleAt(index).slope), 0.0);

    float step = 0.0;
    if (seen && has(flags, LINE_OCCLUDES)) {
        float farther = min(closenessAt(found.xy + SIDE * across), closenessAt(found.xy - SIDE * across));
        step = (found.z - farther) / (frame.emphasis_unit.x * found.z * farther + frame.emphasis_unit.y + 1e-30);
        // An exact outline has paper in the very next pixel, and a smooth one within `SIDE`.
        float beside = min(closenessAt(found.xy + BESIDE * across), closenessAt(found.xy - BESIDE * across));
        bool isOutline = beside == 0.0 || farther == 0.0 && !has(flags, LINE_EXACT);
        if (isOutline && (flags & KIND_BITS) != WIRE) flags |= LINE_OUTLINE;
    }
    samples[index].across = across;
    samples[index].step = step;
    emphasise(index, flags | (seen ? LINE_VISIBLE : 0), sampleAt(index).normal, step);
}
