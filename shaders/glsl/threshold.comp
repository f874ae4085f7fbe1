// Judges importance along the curve, with hysteresis, and fairs a smooth line's course.
#include "sample.glsl"

layout(local_size_x = GROUP) in;

// Half the window over which importance is averaged, in units.
const float WINDOW = 15.0;
// A smooth line is not broken by a hidden stretch this short, in samples.
const int BRIDGE = 2;
// A line that is found in this view averages over a window this many times as long.
const int FAR_STRIDE = 3;
// Past its end a curvature line counts as nothing with this weight, so a short one must be stronger.
// A line that slides with the view is the likelier to be chance, and has the second weight.
const float PAST_THE_END = 0.15, PAST_A_SLIDING_END = 0.4;
// Samples to either side over which a course is smoothed: of a curvature line, of a contour that
// follows the mesh's edges, and of one that is smooth already.
const int CURVATURE_SMOOTHING = 15, FACETED_SMOOTHING = 7, CONTOUR_SMOOTHING = 3;
// A curvature line wobbles over a longer stretch, so its samples are read this far apart.
const float CURVATURE_STRIDE = 2.5;
// The most by which that moves a curvature line, in units, and a contour, in pixels.
const float CURVATURE_SHIFT = 3.0, CONTOUR_SHIFT = 1.0;

// A filter of the fourth order takes out wobble and leaves an arc its bend. It is narrowed at the
// ends, so that they stay where they are.
vec2 faired(Walk walk, int reach, float stride, float most) {
    int room = walk.isClosed ? (walk.before + walk.after) / 3 : min(walk.before, walk.after);
    reach = min(reach, room);
    stride = min(stride, float(room) / float(max(reach, 1)));
    vec2 own = sampleAt(walk.index).found.xy, sum = vec2(0);
    float total = 1.0;
    for (int k = 1; k <= reach; k++) {
        float share = float(k * k) / float((reach + 1) * (reach + 1));
        float weight = (1.0 - share) * (1.0 - share) * (1.0 - 3.0 * share);
        int steps = int(float(k) * stride + 0.5);
        sum += weight * (sampleAt(along(walk, steps)).found.xy + sampleAt(along(walk, -steps)).found.xy - 2.0 * own);
        total += 2.0 * weight;
    }
    sum /= total;
    return own + sum * inversesqrt(1.0 + dot(sum, sum) / (most * most));
}

void main() {
    uint index = ITEM_INDEX;
    if (index >= sampleCount()) return;
    Walk walk = walkFrom(index);
    uint flags = sampleAt(index).flags;
    bool isHard = has(flags, LINE_HARD);
    float own = valueOf(VALUE_SEEN, index);
    if (own < 0.0 && !isHard) {
        vec2 sides = vec2(-1);
        for (int k = 1; k <= BRIDGE; k++) {
            sides = max(sides, vec2(valueOf(VALUE_SEEN, along(walk, -k)), valueOf(VALUE_SEEN, along(walk, k))));
        }
        own = min(sides.x, sides.y);
    }
    float passed = 0.0, importance = 0.0;
    if (own >= 0.0) {
        bool slides = has(VIEW_CURVATURE_KINDS, 1u << (flags & KIND_BITS));
        float sum = own, total = 1.0, beyond = slides ? PAST_A_SLIDING_END : isCurvatureLine(flags) ? PAST_THE_END : 0.0;
        // A cached line was weighed by its length beforehand; one found in this view looks farther.
        int stride = slides ? FAR_STRIDE : 1;
        int window = stepsFor(WINDOW * frame.unit);
        // Sliding lines part and join where they are faint, so what lies past such a place is no support.
        vec2 joined = vec2(1);
        for (int k = 1; k <= window; k++) {
            vec2 pair = vec2(valueOf(VALUE_SEEN, along(walk, -k * stride)), valueOf(VALUE_SEEN, along(walk, k * stride)));
            vec2 counts = sharesOfStride(walk, k * stride, stride) * step(0.0, pair);
            if (slides) joined = min(joined, clamp(2.0 * pair / frame.threshold - 1.0, 0.0, 1.0));
            counts *= joined;
            float weight = 1.0 - 0.5 * float(k) / float(window);
            sum += weight * dot(pair, counts);
            total += weight * dot(mix(vec2(beyond), vec2(1), counts), vec2(1));
        }
        importance = sum / total;
        float score = min(importance, own / HYSTERESIS) / frame.threshold;
        passed = ramp(1.0 - FADE, 1.0 + FADE, score);
        if (isSmoothContour(flags)) passed = min(passed, sampleAt(index).found.w);
        if (frame.eliminate == 0 || own == 1.0 && has(flags, LINE_OUTLINE)) passed = 1.0;
    }
    int reach = isCurvatureLine(flags) ? CURVATURE_SMOOTHING : has(flags, LINE_EXACT) ? FACETED_SMOOTHING : CONTOUR_SMOOTHING;
    if (importance < HYSTERESIS * frame.threshold || isHard) reach = 0;
    float stride = isCurvatureLine(flags) ? CURVATURE_STRIDE : 1.0;
    samples[index].position = faired(walk, reach, stride, isCurvatureLine(flags) ? CURVATURE_SHIFT * frame.unit : CONTOUR_SHIFT);
    samples[index].importance = importance;
    VALUE(VALUE_PASSED, index) = passed;
}
