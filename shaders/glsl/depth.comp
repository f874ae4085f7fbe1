// Depth in compute: a thread draws a small triangle itself, and queues a large one in bands.
#include "scan.glsl"
#include "slice.glsl"

layout(local_size_x_id = 0) in;

// The largest box, in pixels, that one thread fills while its neighbours wait.
const int MOST_AREA = 1024;
const int MOST_ROWS = 48;
// A band of a thin triangle grows until it has about this many pixels, but no more than this many
// times the least height. So slivers do not flood the list, and no workgroup runs for long.
const float BAND_AREA = 1024.0, MOST_GROWTH = 64.0;

// One loop over the covered pixels, so that threads with different rows stay in step.
void drawSmall(Scan scan, int rows) {
    int row = 0;
    ivec2 span = spanOf(scan, 0);
    while (row < rows) {
        if (span.x <= span.y) drawPixel(scan, ivec2(span.x, row));
        bool isLast = span.x >= span.y;
        row += int(isLast);
        span = isLast ? spanOf(scan, row) : span + ivec2(1, 0);
    }
}

void main() {
    if (sliced(GROUP_INDEX) >= queues[QUEUE_DEPTH].count) return;
    uvec4 cluster = visibleClusterOf(QUEUE_DEPTH, sliced(GROUP_INDEX));
    Instance instance = instanceAt(cluster.x);
    bool hidesItsBack = has(cluster.w, CLUSTER_CLOSED) && has(instance.flags, INSTANCE_HIDES_BACKS);
    // Bit k stands for this thread's kth face.
    uint large = 0, bit = 1;
    for (uint rank = gl_LocalInvocationID.x; rank < cluster.z; rank += gl_WorkGroupSize.x, bit <<= 1) {
        Scan scan = scanOf(instance, cluster.y + rank);
        ivec2 box = scan.high - scan.low;
        bool isDrawn = box.x > 0 && box.y > 0 && !(hidesItsBack && scan.facesAway);
        bool isLarge = box.x * box.y > MOST_AREA || box.y > MOST_ROWS;
        large |= isDrawn && isLarge ? bit : 0;
        drawSmall(scan, isDrawn && !isLarge ? box.y : 0);
    }
    for (; large != 0; large &= large - 1) {
        uint face = cluster.y + gl_LocalInvocationID.x + findLSB(large) * gl_WorkGroupSize.x;
        Scan scan = scanOf(instance, face);
        uint rows = BAND_ROWS * frame.band_scale * uint(clamp(BAND_AREA / (float(BAND_ROWS) * scan.widest), 1.0, MOST_GROWTH));
        uint count = (scan.high.y - scan.low.y + rows - 1) / rows;
        uint first = append(QUEUE_BANDS, count, 1, frame.band_capacity);
        atomicAdd(queues[QUEUE_BANDS].area, 1 + uint(scan.widest * float(scan.high.y - scan.low.y)) / AREA_UNIT);
        for (uint band = 0; band < count && first + band < frame.band_capacity; band++) {
            bands[first + band] = uvec4(cluster.x, face, band * rows, rows);
        }
    }
}
