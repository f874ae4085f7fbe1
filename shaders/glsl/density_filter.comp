// A binomial filter over the density buffer.
#include "density.glsl"

layout(local_size_x = GROUP) in;

void main() {
    if (gl_GlobalInvocationID.x >= frame.density_size.x) return;
    ivec2 cell = ivec2(frame.density_origin + gl_GlobalInvocationID.xy);
    uint sum = 0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) sum += densityCountAt(densityIndex(cell + ivec2(x, y))) << (2 - abs(x) - abs(y));
    }
    densities[filteredIndex(cell)] = sum / 16;
}
