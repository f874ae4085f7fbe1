// Antialiased ink: a round-ended, tapering stroke from each sample to the next. The darkest coverage
// wins, so joins are round and never show.
#include "sample.glsl"

layout(local_size_x = GROUP) in;
// RGBA with premultiplied alpha: black ink on nothing.
layout(binding = BIND_PICTURE) buffer PictureBlock { uint picture[]; };

void main() {
    if (ITEM_INDEX >= candidateSampleCount()) return;
    uint index = candidateSampleAt(ITEM_INDEX);
    if (sampleAt(index).after == 0) return;
    vec2 radii = vec2(sampleAt(index).width, sampleAt(index + 1).width) / 2.0;
    if (min(radii.x, radii.y) == 0.0) return;
    radii *= vec2(sampleAt(index).taper, sampleAt(index + 1).taper);
    if (min(radii.x, radii.y) == 0.0) return;
    vec2 from = sampleAt(index).position, to = sampleAt(index + 1).position, step = to - from;
    vec2 toShare = step / max(dot(step, step), 1e-12);
    float reach = max(radii.x, radii.y) + 0.5;
    ivec2 low = max(ivec2(ceil(min(from, to) - reach - 0.5)), 0);
    ivec2 high = min(ivec2(floor(max(from, to) + reach - 0.5)), ivec2(frame.size) - 1);
    for (int y = low.y; y <= high.y; y++) {
        for (int x = low.x; x <= high.x; x++) {
            vec2 offset = vec2(x, y) + 0.5 - from;
            float t = saturate(dot(offset, toShare));
            float apart = length(offset - step * t), radius = mix(radii.x, radii.y, t);
            // The share of a pixel-wide box that the stroke covers, right for hairlines too.
            float coverage = saturate(radius + 0.5 - apart) - saturate(0.5 - radius - apart);
            if (coverage > 0.0) atomicMax(picture[y * frame.size.x + x], uint(coverage * 255.0 + 0.5) << 24);
        }
    }
}
