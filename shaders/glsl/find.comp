// Queues the few faces that hold a line, so that extraction runs with every thread busy.
#include "find.glsl"

layout(local_size_x_id = 0) in;
// Instance, face and line.
layout(binding = BIND_CANDIDATES) writeonly buffer CandidateBlock { uvec4 candidates[]; };

void main() {
    if (GROUP_INDEX >= queues[QUEUE_SEARCH].count) return;
    uvec4 cluster = visibleClusters[frame.placements + GROUP_INDEX];
    Instance instance = instances[cluster.x];
    for (uint face = cluster.y + gl_LocalInvocationID.x; face < cluster.y + cluster.z; face += gl_WorkGroupSize.x) {
        for (uint lines = findLines(instance, face, cluster.w); lines != 0; lines &= lines - 1) {
            uint index = append(QUEUE_CANDIDATES, 1, GROUP, frame.candidate_capacity);
            if (index < frame.candidate_capacity) candidates[index].xyz = uvec3(cluster.x, face, findLSB(lines));
        }
    }
}
