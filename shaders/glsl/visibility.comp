// Tests each sample against the depth buffer, and emphasises it by the step in depth across it (eq. 4).
#include "sample.glsl"
#include "sight.glsl"

layout(local_size_x = GROUP) in;

// In `Sample.curve`, until this pass moves it to the flags.
const uint LOOPED = 1u << 30;
// Pixels to either side at which depth is compared.
const float SIDE = 1.5, BESIDE = 0.75;

// The importance of a right-angled edge of 16 units and of 1,024: the usual threshold passes both,
// and less detail takes the short ones first.
const float SHORT_EDGE = 0.44, LONG_EDGE = 0.68;

void main() {
    uint index = ITEM_INDEX;
    if (index >= sampleCount()) return;
    vec4 found = sampleAt(index).found;
    uint head = sampleAt(index).curve & ~LOOPED;
    Segment segment = segmentAt(sampleAt(index).segment);
    Curve curve = curveAt(head);
    uint flags = segment.flags | (has(sampleAt(index).curve, LOOPED) ? LINE_CLOSED : 0);
    Walk walk = Walk(int(index), int(index - curve.first_sample), int(curve.first_sample + curve.steps - index), has(flags, LINE_CLOSED));

    // A smooth line's own segment may be a speck that points anywhere.
    vec2 chord = sampleAt(along(walk, 2)).found.xy - sampleAt(along(walk, -2)).found.xy;
    vec2 direction = unitOrZero(has(flags, LINE_HARD) || chord == vec2(0) ? segment.end.xy - segment.start.xy : chord);
    vec2 across = perpendicular(direction);
    bool seen = isSeen(found.xyz, 0.9 * across, 2.0 * across, flags, unpackHalf2x16(segment.slope), 0.0);

    float importance = found.w;
    if (has(flags, LINE_HARD)) {
        float units = segment.line != 0 ? segment.line_length : float(curve.arc) / (16.0 * frame.unit);
        importance = min(importance, mix(SHORT_EDGE, LONG_EDGE, ramp(4.0, 10.0, log2(units))) * max(importance, 1.0));
    }
    if (seen && has(flags, LINE_OCCLUDES)) {
        float farther = min(closenessAt(found.xy + SIDE * across), closenessAt(found.xy - SIDE * across));
        float step = (found.z - farther) / (frame.emphasis_unit.x * found.z * farther + frame.emphasis_unit.y + 1e-30);
        importance = strengthened(importance, clamp(frame.emphasis * step, 1.0, frame.emphasis));
        if (step >= 1.0) flags |= LINE_EMPHASISED;
        // An exact outline has paper in the very next pixel, and a smooth one within `SIDE`.
        float beside = min(closenessAt(found.xy + BESIDE * across), closenessAt(found.xy - BESIDE * across));
        bool isOutline = beside == 0.0 || farther == 0.0 && !has(flags, LINE_EXACT);
        if (isOutline && (flags & KIND_BITS) != WIRE) flags |= LINE_OUTLINE | LINE_EMPHASISED;
    }
    importance *= 1.0 - frame.focus.w * smoothstep(frame.focus.z, 2.0 * frame.focus.z, distance(found.xy, frame.focus.xy));
    importance = has(flags, LINE_OUTLINE) ? 1.0 : min(importance, 1.0);

    samples[index].across = across;
    samples[index].curve = head;
    samples[index].before = walk.before;
    samples[index].after = walk.after;
    samples[index].flags = flags;
    samples[index].instance = segment.instance;
    samples[index].face = segment.face;
    VALUE(VALUE_SEEN, index) = seen ? importance : -1.0;
}
