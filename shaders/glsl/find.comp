// Queues the few faces that hold a line, so that extraction runs with every thread busy.
#include "find.glsl"
#include "slice.glsl"

layout(local_size_x_id = 0) in;
// Instance, face and line.
layout(binding = BIND_CANDIDATES) writeonly buffer CandidateBlock { uvec4 candidates[]; };

// A face's lines in eight bits: the contour, or the first edge, then those from SUGGESTIVE on.
uint packLines(uint lines) {
    return SEARCH == QUEUE_EDGES ? lines >> FIRST_EDGE : lines >> CONTOUR & 1 | lines >> SUGGESTIVE << 1;
}

uint unpackLine(uint bit) { return SEARCH == QUEUE_EDGES ? FIRST_EDGE + bit : bit == 0 ? CONTOUR : SUGGESTIVE + bit - 1; }

void main() {
    if (sliced(GROUP_INDEX) >= queues[SEARCH].count) return;
    uvec4 cluster = visibleClusterOf(SEARCH, sliced(GROUP_INDEX));
    Instance instance = instanceAt(cluster.x);
    // Eight bits for each of this thread's faces, gathered so that it appends only once.
    uvec4 found = uvec4(0);
    for (uint k = 0, rank = gl_LocalInvocationID.x; rank < cluster.z; k++, rank += gl_WorkGroupSize.x) {
        uint lines = findLines(instance, cluster.y + rank, cluster.w);
        found |= uvec4(equal(uvec4(0, 1, 2, 3), uvec4(k / 4))) * (packLines(lines) << 8 * (k % 4));
    }
    ivec4 counts = bitCount(found);
    uint count = counts.x + counts.y + counts.z + counts.w;
    if (count == 0) return;
    uint first = append(QUEUE_CANDIDATES, count, GROUP, frame.candidate_capacity);
    if (first + count > frame.candidate_capacity) return;
    for (uint index = first; index < first + count; index++) {
        uint word = found.x != 0 ? 0 : found.y != 0 ? 1 : found.z != 0 ? 2 : 3;
        uint bit = findLSB(word == 0 ? found.x : word == 1 ? found.y : word == 2 ? found.z : found.w);
        found ^= uvec4(equal(uvec4(0, 1, 2, 3), uvec4(word))) << bit;
        uint rank = gl_LocalInvocationID.x + (4 * word + bit / 8) * gl_WorkGroupSize.x;
        candidates[index].xyz = uvec3(cluster.x, cluster.y + rank, unpackLine(bit % 8));
    }
}
