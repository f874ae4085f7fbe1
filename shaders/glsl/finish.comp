// The verdict on each sample, and its width: remnants go, and lines that matter more are heavier.
#include "stroke.glsl"

layout(local_size_x = GROUP) in;

// Shares of the pen's width: of the least important line, and of an edge that hides nothing.
const float LIGHTEST = 0.45, EDGE = 0.8;
// An edge has its full weight from this importance, which is about that of a right angle.
const float FULL_EDGE = 0.526;
// The thinnest line that is kept whole, in pixels: a thinner one would only be grey.
const float THINNEST = 0.9;
// What a neighbour has left of a line must be this many times longer than a whole one.
const float REMNANT = 1.8;
// Half the stretch over which the weight of the outline is eased in, in samples.
const int EASE = 4;
// However short a stretch of outline is, it has this share of the outline's extra weight.
const float LEAST_OUTLINE = 0.6;
// While the camera moves, a line widens over these verdicts instead of appearing at once.
const float FAINTEST = 0.2, FULLEST = 0.9;

void main() {
    if (ITEM_INDEX >= candidateSampleCount()) return;
    uint index = candidateSampleAt(ITEM_INDEX);
    float kept = valueOf(VALUE_MENDED, index), width = 0.0, taper = 0.0;
    if (kept > 0.0) {
        Walk walk = walkFrom(index);
        uint flags = sampleAt(index).flags;
        float importance = sampleAt(index).importance, needed = neededLength(flags, importance);
        bool tapers = !has(flags, LINE_HARD | LINE_OUTLINE);
        vec2 extent = extentOf(walk, VALUE_MENDED, max(SURELY_LONG * REMNANT * needed, tapers ? frame.taper : 0.0));
        ivec2 beyond = ivec2(extent / frame.spacing) + 2;
        float cut = max(valueOf(VALUE_CANDIDATE, along(walk, -beyond.x)) * float(reaches(walk, -beyond.x)),
            valueOf(VALUE_CANDIDATE, along(walk, beyond.y)) * float(reaches(walk, beyond.y)));
        needed *= mix(1.0, REMNANT, cut);
        if (frame.eliminate != 0) kept *= strokeShare(walk, flags, extent, needed);

        // The shares of the nearby samples that are on the outline, and on a step in depth.
        vec2 shares = vec2(0);
        for (int k = -EASE; k <= EASE; k += 2) {
            uint there = sampleAt(along(walk, k)).flags;
            shares += vec2(has(there, LINE_OUTLINE), has(there, LINE_EMPHASISED)) / float(EASE + 1);
        }
        if (has(flags, LINE_OUTLINE)) shares = max(shares, LEAST_OUTLINE);
        float weight = has(flags, LINE_HARD) ? mix(LIGHTEST, EDGE, min(importance / FULL_EDGE, 1.0)) : mix(LIGHTEST, 1.0, importance);
        weight = mix(mix(weight, 1.0, shares.y), frame.outline_weight, shares.x);
        if ((flags & KIND_BITS) == HATCH || (flags & KIND_BITS) == TANGENT) weight = LIGHTEST;
        width = max(sampleAt(index).width * weight, THINNEST);
        taper = smoothstep(FAINTEST, FULLEST, kept);
        if (tapers && frame.eliminate != 0) {
            float toEnd = min(extent.x, extent.y) / max(frame.taper, 1e-3);
            taper *= mix(TIP_WIDTH, 1.0, max(sqrt(saturate(toEnd)), shares.x));
        }
    }
    samples[index].kept = kept;
    samples[index].width = width;
    samples[index].taper = taper;
}
