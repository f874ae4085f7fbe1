// A binomial filter over the density buffer.
#include "density.glsl"

layout(local_size_x = GROUP) in;

// Along a row.
uint filteredAt(ivec2 cell) {
    return densityCountAt(densityIndex(cell - ivec2(1, 0))) + 2 * densityCountAt(densityIndex(cell)) + densityCountAt(densityIndex(cell + ivec2(1, 0)));
}

// A thread goes down a column, so that each row's sum serves three cells.
void main() {
    if (gl_GlobalInvocationID.x >= frame.density_size.x) return;
    uvec2 first = gl_GlobalInvocationID.xy * uvec2(1, FILTER_ROWS);
    ivec2 cell = ivec2(frame.density_origin + first);
    uvec2 above = uvec2(filteredAt(cell - ivec2(0, 1)), filteredAt(cell));
    for (uint rows = min(FILTER_ROWS, frame.density_size.y - first.y);; cell.y++) {
        uint below = filteredAt(cell + ivec2(0, 1));
        densities[filteredIndex(cell)] = (above.x + 2 * above.y + below) / 16;
        above = uvec2(above.y, below);
        if (--rows == 0) break;
    }
}
