// Antialiased ink: a round-ended, tapering stroke from each sample to the next. The darkest coverage
// wins, so joins are round and never show.
#include "sample.glsl"

layout(local_size_x = GROUP) in;
// RGBA with premultiplied alpha: black ink on nothing.
layout(binding = BIND_PICTURE) buffer PictureBlock { uint picture[]; };

// In square pixels: neighbouring strokes overlap by so much, so that rounding opens no crack.
const float OVERLAP = 1e-3;

// A sample of no width has no taper either, so this may then be no number.
float radiusAt(uint index) { return sampleAt(index).width * sampleAt(index).taper / 2.0; }

void main() {
    if (ITEM_INDEX >= candidateSampleCount()) return;
    uint index = candidateSampleAt(ITEM_INDEX);
    Walk walk = walkFrom(index);
    uint next = index + min(walk.after, 1), afterNext = index + min(walk.after, 2);
    vec2 radii = vec2(radiusAt(index), radiusAt(next));
    if (next == index || !(radii.x > 0.0 && radii.y > 0.0)) return;
    vec2 from = sampleAt(index).position, to = sampleAt(next).position, step = to - from;
    vec2 toShare = step / max(dot(step, step), 1e-12);
    float reach = max(radii.x, radii.y) + 0.5;
    ivec2 low = max(ivec2(ceil(min(from, to) - reach - 0.5)), 0);
    ivec2 high = min(ivec2(floor(max(from, to) + reach - 0.5)), ivec2(frame.size) - 1);
    if (any(lessThan(high, low))) return;

    // Writes are dear, so a round end is left out where the neighbouring stroke covers it.
    bool isFirst = walk.before == 0 || !(radiusAt(index - 1) > 0.0);
    vec2 onward = radiusAt(afterNext) > 0.0 ? sampleAt(afterNext).position - to : vec2(0);
    for (ivec2 pixel = low;;) {
        vec2 offset = vec2(pixel) + 0.5 - from;
        float share = dot(offset, toShare), t = saturate(share);
        bool isOwn = (isFirst || share >= 0.0) && !(share > 1.0 && dot(offset - step, onward) > OVERLAP);
        float apart = length(offset - step * t), radius = mix(radii.x, radii.y, t);
        // The share of a pixel-wide box that the stroke covers, right for hairlines too.
        float coverage = saturate(radius + 0.5 - apart) - saturate(0.5 - radius - apart);
        if (isOwn && coverage > 0.0) atomicMax(picture[pixel.y * frame.size.x + pixel.x], uint(coverage * 255.0 + 0.5) << 24);
        pixel = pixel.x == high.x ? ivec2(low.x, pixel.y + 1) : pixel + ivec2(1, 0);
        if (pixel.y > high.y) break;
    }
}
