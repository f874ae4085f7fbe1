// Samples, and the walk along their curves.
#include "queue.glsl"

layout(binding = BIND_SAMPLES) WRITABLE buffer SampleBlock { Sample samples[]; };
layout(binding = BIND_VALUES) WRITABLE buffer ValueBlock { float values[]; };

// The importance where the sample is seen, else -1.
const uint VALUE_SEEN = 0;
// From 0 to 1: what passes the threshold; that, without specks; what of it no neighbour suppresses.
const uint VALUE_PASSED = 1;
const uint VALUE_CANDIDATE = 2;
const uint VALUE_FREE = 3;
// That, with its short gaps mended.
const uint VALUE_MENDED = 4;

// A fainter sample is neither drawn nor suppresses another, so it is spared the later passes.
const float FAINTEST_CANDIDATE = 0.25;

#define VALUE(array, index) values[(array) * frame.sample_capacity + (index)]

float valueOf(uint array, uint index) { return valueAt(array * frame.sample_capacity + index); }

uint sampleCount() { return countOf(QUEUE_SAMPLES, frame.sample_capacity); }

uint candidateSampleCount() { return queues[QUEUE_CANDIDATE_SAMPLES].count; }

// What such a line was found with is not its importance, but how far it has faded in.
bool isSmoothContour(uint flags) { return (flags & (KIND_BITS | LINE_HARD)) == CONTOUR; }

struct Walk {
    int index, before, after;
    bool isClosed;
};

Walk walkFrom(uint index) {
    return Walk(int(index), int(sampleAt(index).before), int(sampleAt(index).after), has(sampleAt(index).flags, LINE_CLOSED));
}

// Of the `stride` that ends `steps` away, the share that the curve covers backwards and forwards.
// A loop goes on once round.
vec2 sharesOfStride(Walk walk, int steps, int stride) {
    vec2 left = walk.isClosed ? vec2(walk.before + walk.after) : vec2(walk.before, walk.after);
    return clamp((left - float(steps - stride)) / float(stride), 0.0, 1.0);
}

// The sample `steps` along, or the last one that way. A loop's last sample repeats its first.
uint along(Walk walk, int steps) {
    int lap = walk.isClosed ? walk.before + walk.after : 0;
    steps += steps < -walk.before ? lap : steps > walk.after ? -lap : 0;
    return uint(walk.index + clamp(steps, -walk.before, walk.after));
}

int stepsFor(float pixels) { return int(pixels / frame.spacing + 0.5); }
