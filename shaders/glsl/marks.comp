// Lays strokes on the paper, a workgroup to a tile.
//
// A pixel finds the nearest segment of each stroke and is painted once for it, so a strip that
// folds over itself at a sharp turn shows no overlap, whatever its alpha and medium.
#include <marks>

layout(local_size_x = MARK_TILE, local_size_y = MARK_TILE) in;

layout(push_constant) uniform Push { MarkBlock block; };
layout(std430, binding = 0) buffer Pixels { uint pixels[]; };
layout(std430, binding = 1) readonly buffer Tiles { MarkTile tiles[]; };
// Indices of segments, in the order of drawing within each tile.
layout(std430, binding = 2) readonly buffer Entries { uint entries[]; };
layout(std430, binding = 3) readonly buffer Segments { StripSegment segments[]; };
layout(std430, binding = 4) readonly buffer Strips { Strip strips[]; };
layout(std430, binding = 5) readonly buffer Texels { float texels[]; };

// Whether any stroke has a texture or grain. Software devices pay for code that they skip.
layout(constant_id = 0) const bool TEXTURED = true;

const float NOWHERE = 1e9;

// A pixel as one segment sees it.
struct Hit {
    // Pixels outside the ink; negative within it.
    float outside;
    // Pixels from the middle line, positive to the right.
    float across;
    float radius;
    // Pixels along the stroke, running on past the segment's ends.
    float along;
    // How far from the segment's start to its end, from 0 to 1.
    float share;
    uvec2 colors;
};

Hit hit(StripSegment segment, vec2 cuts, vec2 pixel) {
    float span = max(segment.along.y - segment.along.x, 1e-6);
    vec2 direction = (segment.end - segment.start) / span;
    vec2 offset = pixel - segment.start;
    float forward = dot(offset, direction);
    float share = clamp(forward / span, 0.0, 1.0);
    float reach = length(offset - direction * (share * span));
    float radius = mix(segment.radii.x, segment.radii.y, share);
    float along = segment.along.x + forward;
    float outside = max(reach - radius, max(cuts.x - along, along - cuts.y));
    float across = direction.x * offset.y < direction.y * offset.x ? -reach : reach;
    return Hit(outside, across, radius, along, share, segment.colors);
}

// The share of a pixel, centred on 0, that lies between `low` and `high`.
float overlap(float low, float high) {
    return clamp(high, -0.5, 0.5) - clamp(low, -0.5, 0.5);
}

float texture_alpha(Strip strip, Hit at) {
    vec2 size = vec2(strip.texture_size);
    float u = at.along * strip.mapping.x + strip.mapping.y;
    float v = 0.5 + 0.5 * at.across / (at.radius + 0.5);
    vec2 place = vec2(strip.repeats == 1 ? fract(u) : u, v) * size - 0.5;
    vec2 low = floor(place), blend = place - low, high = low + 1.0;
    if (strip.repeats == 1) {
        low.x = low.x < 0.0 ? size.x - 1.0 : low.x;
        high.x = high.x >= size.x ? 0.0 : high.x;
    }
    uvec2 a = uvec2(clamp(low, vec2(0.0), size - 1.0));
    uvec2 b = uvec2(clamp(high, vec2(0.0), size - 1.0));
    uint upper = strip.first_texel + a.y * strip.texture_size.x;
    uint lower = strip.first_texel + b.y * strip.texture_size.x;
    return mix(mix(texels[upper + a.x], texels[upper + b.x], blend.x),
               mix(texels[lower + a.x], texels[lower + b.x], blend.x), blend.y);
}

// A light touch marks only the peaks of the tooth; a heavy one fills most of its valleys.
float on_tooth(float pressure, float tooth) {
    return clamp(pressure * 1.9 - (1.0 - tooth) * 1.15, 0.0, 1.0) * min(1.0, 0.3 + pressure * 1.2);
}

float darkness(vec4 premultiplied) {
    return premultiplied.a - dot(premultiplied.rgb, vec3(0.299, 0.587, 0.114));
}

// Colours are premultiplied, and mixed as sRGB values, as SVG and PDF readers mix them.
vec4 paint(vec4 under, vec4 ground, float tooth, Strip strip, Hit at) {
    vec4 color = mix(unpackUnorm4x8(at.colors.x), unpackUnorm4x8(at.colors.y), at.share);
    if (TEXTURED) {
        if (strip.texture_size.x > 0) {
            color.a *= texture_alpha(strip, at);
        }
        color.a = mix(color.a, on_tooth(color.a, tooth), strip.grain);
    }
    float alpha = color.a * overlap(-at.radius - at.across, at.radius - at.across)
        * overlap(strip.cuts.x - at.along, strip.cuts.y - at.along);
    if (strip.medium == MEDIUM_DRY) {
        vec4 alone = mix(ground, vec4(color.rgb, 1.0), alpha);
        return darkness(alone) > darkness(under) ? alone : under;
    }
    if (strip.medium == MEDIUM_WET) {
        color.rgb *= under.rgb + (1.0 - under.a);
    }
    return mix(under, vec4(color.rgb, 1.0), alpha);
}

void main() {
    uint index = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    if (index >= block.tile_count) {
        return;
    }
    MarkTile tile = tiles[index];
    uvec2 local = tile.corner + gl_LocalInvocationID.xy;
    uvec2 global = local + block.origin;
    bool inside = all(lessThan(local, block.size));
    uint address = inside ? local.y * block.size.x + local.x : 0;
    vec4 ground = inside ? unpackUnorm4x8(pixels[address]) : vec4(0.0);
    ground.rgb *= ground.a;
    float tooth = 0.0;
    if (TEXTURED) {
        tooth = texels[global.y % block.tooth_side * block.tooth_side + global.x % block.tooth_side];
    }

    vec4 color = ground;
    uint entry = tile.entries.x;
    while (entry < tile.entries.y) {
        uint stroke = segments[entries[entry]].strip;
        Strip strip = strips[stroke];
        Hit nearest = Hit(NOWHERE, NOWHERE, 0.0, 0.0, 0.0, uvec2(0));
        for (; entry < tile.entries.y; entry++) {
            StripSegment segment = segments[entries[entry]];
            if (segment.strip != stroke) {
                break;
            }
            Hit next = hit(segment, strip.cuts, vec2(global) + 0.5);
            if (next.outside < nearest.outside) {
                nearest = next;
            }
        }
        if (nearest.outside < 0.5) {
            color = paint(color, ground, tooth, strip, nearest);
        }
    }
    if (inside && color != ground) {
        pixels[address] = packUnorm4x8(vec4(color.rgb / max(color.a, 1e-6), color.a));
    }
}
