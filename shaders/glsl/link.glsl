// Segments become curves by pointer jumping (Wyllie 1979). A node, 2 × segment + end, stands for
// walking out of a segment through that end; its run is the stretch of the walk known so far.
#include "queue.glsl"

// Two copies, which the rounds read and write in turn, and then each segment's choices.
layout(binding = BIND_RUNS) buffer RunBlock { uvec4 runs[]; };

// In `Run.next`: the walk has ended, at that node or by coming round.
const uint ENDED = 1u << 31;
const uint LOOPED = 1u << 30;
const uint NODE_BITS = LOOPED - 1;

struct Run {
    uint next;
    uint arc;
    // The node of the segment with the least identity, where a loop is cut; and the length through it.
    uint least;
    uint arcToLeast;
};

uint segmentCount() { return countOf(QUEUE_SEGMENTS, frame.segment_capacity); }

// All that a walk needs of a segment, in one texel.
struct Choices {
    // For each end, the end that it would join.
    uvec2 partners;
    uint arc, identity;
};

uint choicesIndex(uint segment) { return 4 * frame.segment_capacity + segment; }

Choices choicesOf(uint segment) {
    uvec4 texel = runAt(choicesIndex(segment));
    return Choices(texel.xy, texel.z, texel.w);
}

// A run as a round finds it.
struct Known {
    Run run;
    uint leastIdentity;
    // In the first round, of the segment that the run leads into. So each step reads one texel.
    Choices ahead;
};

Run runOf(uint round, uint node) {
    uvec4 run = runAt((round & 1) * 2 * frame.segment_capacity + node);
    return Run(run.x, run.y, run.z, run.w);
}

void storeRun(uint round, uint node, Run run) {
    runs[(round & 1) * 2 * frame.segment_capacity + node] = uvec4(run.next, run.arc, run.least, run.arcToLeast);
}
