// A workgroup fills one band of a large triangle.
#include "scan.glsl"
#include "slice.glsl"

layout(local_size_x_id = 0) in;

void main() {
    if (sliced(GROUP_INDEX) >= countOf(QUEUE_BANDS, frame.band_capacity)) return;
    // With too few slices the frame is void, and is drawn again.
    if (queues[QUEUE_BANDS].area / slice.count > slice.most_area) return;
    uvec4 band = bandAt(sliced(GROUP_INDEX));
    Scan scan = scanOf(instanceAt(band.x), band.y);
    int end = min(int(band.z + band.w), scan.high.y - scan.low.y);
    for (int row = int(band.z + gl_LocalInvocationID.x % BAND_ROWS); row < end; row += int(BAND_ROWS)) {
        ivec2 span = spanOf(scan, row);
        for (int x = span.x + int(gl_LocalInvocationID.x / BAND_ROWS); x <= span.y; x += int(gl_WorkGroupSize.x / BAND_ROWS)) {
            drawPixel(scan, ivec2(x, row));
        }
    }
}
