// Drops specks, then adds what is left to the density buffer and to the mass of its curve.
#include "density.glsl"
#include "stroke.glsl"

layout(local_size_x = GROUP) in;
layout(binding = BIND_CURVES) buffer CurveBlock { Curve curves[]; };
layout(binding = BIND_CANDIDATE_SAMPLES) writeonly buffer CandidateSampleBlock { uint candidateSamples[]; };

// Along the outline, an edge counts as hiding this many times as much as elsewhere.
const float OUTLINE_MASS = 4.0;

void main() {
    uint index = ITEM_INDEX;
    if (index >= sampleCount()) return;
    float candidate = valueOf(VALUE_PASSED, index);
    uint flags = sampleAt(index).flags;
    float importance = sampleAt(index).importance;
    if (candidate > FAINTEST_CANDIDATE && frame.eliminate != 0) {
        Walk walk = walkFrom(index);
        float needed = neededLength(flags, importance);
        candidate *= strokeShare(walk, flags, extentOf(walk, VALUE_PASSED, SURELY_LONG * needed), needed);
    }
    if (candidate <= FAINTEST_CANDIDATE) candidate = 0.0;
    if (candidate > 0.0) {
        float counts = candidate * frame.spacing * DENSITY_SCALE;
        atomicAdd(densities[densityIndex(ivec2(sampleAt(index).position / frame.density_cell))], uint(counts));
        float hiding = has(flags, LINE_OUTLINE) ? OUTLINE_MASS : float(has(flags, LINE_EMPHASISED));
        atomicAdd(curves[sampleAt(index).curve].mass, uint(counts * (has(flags, LINE_HARD) ? hiding : importance * importance)));
    }
    if (candidate > 0.0) candidateSamples[append(QUEUE_CANDIDATE_SAMPLES, 1, GROUP, NONE)] = index;
    // Later passes visit only those, so the rest get their results here.
    VALUE(VALUE_MENDED, index) = 0.0;
    samples[index].kept = 0.0;
    samples[index].width = 0.0;
    VALUE(VALUE_CANDIDATE, index) = candidate;
    VALUE(VALUE_FREE, index) = candidate;
}
