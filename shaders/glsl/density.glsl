// The density buffer: counts by cell, and after them the same filtered.
#include "queue.glsl"

layout(binding = BIND_DENSITY) buffer DensityBlock { uint densities[]; };

// Counts to one pixel of line: whole numbers add up alike in any order.
const float DENSITY_SCALE = 64.0;

uint densityIndex(ivec2 cell) {
    uvec2 inside = uvec2(clamp(cell - ivec2(frame.density_origin), ivec2(0), ivec2(frame.density_size) - 1));
    return inside.y * frame.density_size.x + inside.x;
}

uint filteredIndex(ivec2 cell) { return frame.density_size.x * frame.density_size.y + densityIndex(cell); }

// The share of the paper near `point` that lines one unit wide would cover.
float densityAt(vec2 point) {
    vec2 place = point / frame.density_cell - 0.5, t = fract(place);
    ivec2 cell = ivec2(floor(place));
    vec2 above = vec2(densityCountAt(filteredIndex(cell)), densityCountAt(filteredIndex(cell + ivec2(1, 0))));
    vec2 below = vec2(densityCountAt(filteredIndex(cell + ivec2(0, 1))), densityCountAt(filteredIndex(cell + 1)));
    vec2 row = mix(above, below, t.y);
    return mix(row.x, row.y, t.x) * frame.unit / (DENSITY_SCALE * frame.density_cell * frame.density_cell);
}
