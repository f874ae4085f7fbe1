// Depth in compute: a thread draws a small triangle itself, and queues a large one in bands.
#include "scan.glsl"

layout(local_size_x_id = 0) in;

// The largest box, in pixels, that one thread fills while its neighbours wait.
const int MOST_AREA = 1024;
const int MOST_ROWS = 48;

void main() {
    if (GROUP_INDEX >= queues[QUEUE_DEPTH].count) return;
    uvec4 cluster = visibleClusters[GROUP_INDEX];
    Instance instance = instances[cluster.x];
    bool hidesItsBack = has(cluster.w, CLUSTER_CLOSED) && has(instance.flags, INSTANCE_SEEN_FROM_OUTSIDE);
    for (uint face = cluster.y + gl_LocalInvocationID.x; face < cluster.y + cluster.z; face += gl_WorkGroupSize.x) {
        Scan scan = scanOf(instance, face);
        ivec2 box = scan.high - scan.low;
        if (box.x <= 0 || box.y <= 0 || hidesItsBack && scan.facesAway) continue;
        if (box.x * box.y <= MOST_AREA && box.y <= MOST_ROWS) {
            for (int y = scan.low.y; y < scan.high.y; y++) drawRow(scan, y, 0, 1);
            continue;
        }
        uint count = (box.y + BAND_ROWS - 1) / BAND_ROWS;
        uint first = append(QUEUE_BANDS, count, 1, frame.band_capacity);
        for (uint band = 0; band < count && first + band < frame.band_capacity; band++) {
            bands[first + band] = uvec4(cluster.x, face, scan.low.y + band * BAND_ROWS, 0);
        }
    }
}
