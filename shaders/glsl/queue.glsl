// Lists that one pass appends to and the next is dispatched over.
#include "frame.glsl"

#ifdef READ_ONLY
#define WRITABLE readonly
#else
#define WRITABLE
#endif

layout(binding = BIND_QUEUES) WRITABLE buffer QueueBlock { Queue queues[]; };

// An overflowed list is void, so that no pass reads what was never written.
uint countOf(uint queue, uint capacity) {
    uint count = queues[queue].count;
    return count > capacity ? 0 : count;
}

#ifndef READ_ONLY
void dispatchAtLeast(uint queue, uint groups) {
    atomicMax(queues[queue].groups.x, min(groups, GROUPS_ACROSS));
    atomicMax(queues[queue].groups.y, (groups + GROUPS_ACROSS - 1) / GROUPS_ACROSS);
}

// Returns the first of `count` new places. The caller checks them against `capacity`.
uint append(uint queue, uint count, uint perGroup, uint capacity) {
    uint first = atomicAdd(queues[queue].count, count);
    uint groups = (first + count + perGroup - 1) / perGroup;
    if (groups > (first + perGroup - 1) / perGroup && first + count <= capacity) {
        dispatchAtLeast(queue, groups);
    }
    return first;
}
#endif

#define GROUP_INDEX (gl_WorkGroupID.y * GROUPS_ACROSS + gl_WorkGroupID.x)
#define ITEM_INDEX (GROUP_INDEX * GROUP + gl_LocalInvocationID.x)
