// The importance of each visible sample: what the surface gave its line, weighted as the user asks
// and emphasised by the step in depth across it (eq. 4).
#include "mesh.glsl"
#include "sample.glsl"

// The importance of a right-angled edge of 2^4 units and of 2^10. The usual threshold passes both,
// and less detail takes the short ones first.
const float SHORT_EDGE = 0.44, LONG_EDGE = 0.68;
const float SHORT_OCTAVES = 4.0, LONG_OCTAVES = 10.0;
// A contour's normal is square to the line of sight, give or take this cosine.
const float SEEN_FROM_BEHIND = -0.5;

// A line that slides over the faces has each one's noise in turn, so it would break at a weak one.
float meanImportance(uint index) {
    Walk walk = walkFrom(index);
    float sum = 0.0;
    for (int k = -2; k <= 2; k++) sum += sampleAt(along(walk, k)).found.w;
    return sum / 5.0;
}

void emphasise(uint index, uint flags, uint packedNormal, float step) {
    vec4 found = sampleAt(index).found;
    Curve curve = curveAt(sampleAt(index).curve);

    Instance instance = instanceAt(curve.instance);

    // The back of an open sheet is lit as its front would be.
    vec3 normal = unpackNormal(packedNormal);
    float side = dot(normal, normalize(instance.eye.xyz)) < SEEN_FROM_BEHIND ? -1.0 : 1.0;
    samples[index].shade = -side * dot(normal, instance.light.xyz);

    float importance = has(VIEW_CURVATURE_KINDS, 1u << (flags & KIND_BITS)) ? meanImportance(index) : isSmoothContour(flags) ? CONTOUR_IMPORTANCE : found.w;
    // Curvature lines were weighted as they were found, so that the weakest could be dropped there.
    if (!isCurvatureLine(flags)) {
        importance *= instance.weight * familyWeight(flags & KIND_BITS) * paintOfFace(instance, sampleAt(index).face);
    }
    if (has(flags, LINE_HARD)) {
        float units = isFixed(curve.id) ? curve.model_length : arcOf(curve) / frame.unit;
        float byLength = mix(SHORT_EDGE, LONG_EDGE, ramp(SHORT_OCTAVES, LONG_OCTAVES, log2(units)));
        importance = min(importance, byLength * max(importance, 1.0));
    }
    importance = strengthened(importance, clamp(frame.emphasis * step, 1.0, frame.emphasis));
    importance *= 1.0 - frame.focus.w * smoothstep(frame.focus.z, 2.0 * frame.focus.z, distance(found.xy, frame.focus.xy));
    importance = has(flags, LINE_OUTLINE) ? 1.0 : min(importance, 1.0);

    samples[index].flags = flags | (step >= 1.0 || has(flags, LINE_OUTLINE) ? LINE_EMPHASISED : 0);
    VALUE(VALUE_SEEN, index) = has(flags, LINE_VISIBLE) ? importance : -1.0;
}
