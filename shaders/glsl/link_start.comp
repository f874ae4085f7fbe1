// Ends that picked each other are joined: each node's first run is its own segment.
#include "link.glsl"

layout(local_size_x = GROUP) in;

void main() {
    uint index = ITEM_INDEX;
    if (index == 0) queues[QUEUE_ROUNDS].groups = queues[QUEUE_SEGMENTS].groups;
    if (index >= segmentCount()) return;
    uint length = segmentAt(index).arc;
    for (uint node = 2 * index; node < 2 * index + 2; node++) {
        uint partner = runOf(1, node).next;
        bool joined = partner != NONE && runOf(1, partner).next == node;
        segments[index].links[node & 1] = joined ? partner : NONE;
        storeRun(0, node, Run(joined ? partner ^ 1 : ENDED | node, length, node, length));
    }
}
