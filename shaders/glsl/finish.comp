// The verdict on each sample, and its width: specks go, and strokes swell and taper as a pen's do.
#include "stroke.glsl"

layout(local_size_x = GROUP) in;

// Shares of the pen's width, from the least important line to the most.
const float LIGHTEST = 0.45, EDGE = 0.8;
// The thinnest line that is kept whole, in pixels: a thinner one would only be grey.
const float THINNEST = 0.9;
// What a neighbour has left of a line must be this many times longer than a whole one.
const float REMNANT = 1.8;
// Half the stretch over which the weight of the outline is eased in, in samples.
const int EASE = 4;

void main() {
    if (ITEM_INDEX >= hopefulCount()) return;
    uint index = hopefulAt(ITEM_INDEX);
    float kept = valueOf(VALUE_MENDED, index), width = 0.0;
    if (kept > 0.0) {
        Walk walk = walkFrom(index);
        uint flags = sampleAt(index).flags;
        float importance = sampleAt(index).importance, needed = neededLength(flags, importance);
        bool tapers = !has(flags, LINE_HARD | LINE_OUTLINE);
        vec2 extent = extentOf(walk, VALUE_MENDED, max(1.2 * REMNANT * needed, tapers ? frame.taper : 0.0));
        ivec2 beyond = ivec2(extent / frame.spacing) + 2;
        float cut = max(valueOf(VALUE_CANDIDATE, along(walk, -beyond.x)) * float(reaches(walk, -beyond.x)),
            valueOf(VALUE_CANDIDATE, along(walk, beyond.y)) * float(reaches(walk, beyond.y)));
        needed *= mix(1.0, REMNANT, cut);
        if (frame.eliminate != 0) kept *= strokeShare(walk, flags, extent, needed);

        vec2 shares = vec2(0);
        for (int k = -EASE; k <= EASE; k += 2) {
            uint there = sampleAt(along(walk, k)).flags;
            shares += vec2(has(there, LINE_OUTLINE), has(there, LINE_EMPHASISED)) / float(EASE + 1);
        }
        if (has(flags, LINE_OUTLINE)) shares = max(shares, 0.6);
        float weight = has(flags, LINE_HARD) ? mix(LIGHTEST, EDGE, min(importance * 1.9, 1.0)) : mix(LIGHTEST, 1.0, importance);
        weight = mix(mix(weight, 1.0, shares.y), frame.outline_weight, shares.x);
        if ((flags & KIND_BITS) == HATCH || (flags & KIND_BITS) == TANGENT) weight = LIGHTEST;
        width = max(sampleAt(index).width * weight, THINNEST) * smoothstep(0.2, 0.9, kept);
        if (tapers && frame.eliminate != 0) {
            float toEnd = min(extent.x, extent.y) / max(frame.taper, 1e-3);
            width *= mix(0.3, 1.0, max(sqrt(saturate(toEnd)), shares.x));
        }
    }
    samples[index].kept = kept;
    samples[index].width = width;
}
