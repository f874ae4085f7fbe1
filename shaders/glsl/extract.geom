// Contours and the other view-dependent lines of one face. Segments go to a buffer and not to the
// rasteriser, since they must become curves before any is drawn.
#include "extract.glsl"

layout(points) in;
layout(points, max_vertices = 1) out;
layout(location = 0) flat in uvec3 job[];

void main() {
    if (job[0].z == 0) return;
    for (uint lines = findLines(instanceAt(job[0].x), job[0].y, job[0].z); lines != 0; lines &= lines - 1) {
        extractLine(job[0].x, job[0].y, findLSB(lines));
    }
}
