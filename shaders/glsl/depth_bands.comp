// A workgroup fills one band of a large triangle.
#include "scan.glsl"

layout(local_size_x_id = 0) in;

void main() {
    if (GROUP_INDEX >= countOf(QUEUE_BANDS, frame.band_capacity)) return;
    uvec4 band = bands[GROUP_INDEX];
    Scan scan = scanOf(instances[band.x], band.y);
    int y = int(band.z + gl_LocalInvocationID.x % BAND_ROWS);
    if (y < scan.high.y) drawRow(scan, y, int(gl_LocalInvocationID.x / BAND_ROWS), int(gl_WorkGroupSize.x / BAND_ROWS));
}
