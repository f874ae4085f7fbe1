// Lays the ink over the surface, or replaces it with a picture of an intermediate buffer.
#include "claim.glsl"
#include "density.glsl"
#include "heat.glsl"
#include "sight.glsl"

layout(local_size_x = GROUP) in;
layout(binding = BIND_PICTURE) buffer PictureBlock { uint picture[]; };
layout(binding = BIND_GROUND) readonly buffer GroundBlock { uint ground[]; };
// The closeness of the farthest and nearest corners of the model's box.
layout(push_constant) uniform RangeBlock { vec2 closenessRange; };

// The four buffers at half size, as in the paper's fig. 5, each claim dimmed by eq. 6.
vec4 importanceAt(uvec2 pixel) {
    uvec2 quadrant = pixel * 2 / frame.size;
    uint direction = quadrant.y * 2 + quadrant.x;
    ivec2 cell = nearestCell(vec2(pixel * 2 - quadrant * frame.size) / frame.importance_cell);
    uint stored = pick(claimsAt(cellIndex(cell)), direction);
    if (stored == 0) return vec4(0);
    Rival rival = rivalOf(stored, direction);
    float rank = float(rival.claim >> NAME_BITS) / float(4u << MASS_BITS);
    return vec4(heat(rank * abs(dot(acrossBearing(rival.bearing), acrossBearing(float(direction))))), 1);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (pixel.x >= frame.size.x) return;
    uint index = pixel.y * frame.size.x + pixel.x;
    float ink = unpackUnorm4x8(picture[index]).a;
    vec4 color;
    if (frame.show == SHOW_IMPORTANCE) {
        color = importanceAt(pixel);
    } else if (frame.show == SHOW_DENSITY) {
        color = vec4(heat(3.0 * densityAt(vec2(pixel) + 0.5)), 1);
    } else if (frame.show == SHOW_DEPTH) {
        float closeness = closenessAt(vec2(pixel));
        color = closeness == 0.0 ? vec4(0) : vec4(heat(ramp(closenessRange.x, closenessRange.y, closeness)), 1);
    } else {
        color = unpackUnorm4x8(ground[index]);
        if (frame.show == SHOW_SHADED || frame.show == SHOW_COLOR) color = mix(color, vec4(0, 0, 0, 1), ink);
    }
    picture[index] = packUnorm4x8(color);
}
