// The frame's uniforms, and small tools that every pass uses.
#include "fetch.glsl"

layout(binding = BIND_UNIFORMS) uniform UniformBlock { Uniforms uniforms; };
// Inside a branch or a loop, lavapipe would load a uniform once for each thread. This copy is made
// before any, and only of the fields that a shader uses.
Uniforms frame = uniforms;

// The `WITH_` flags. What a frame lacks is left out of its pipelines, since lavapipe runs both sides
// of every branch.
layout(constant_id = 3) const uint FEATURES = 0;

const float PI = 3.14159265;

float saturate(float x) { return clamp(x, 0.0, 1.0); }

// 0 at `from`, 1 at `to`, whichever is greater.
float ramp(float from, float to, float x) { return saturate((x - from) / (to - from)); }

vec2 perpendicular(vec2 v) { return vec2(-v.y, v.x); }

vec2 unitOrZero(vec2 v) { return v * inversesqrt(max(dot(v, v), 1e-30)); }

vec3 unitOrZero(vec3 v) { return v * inversesqrt(max(dot(v, v), 1e-36)); }

uint hash(uint seed, uint word) {
    uint h = (seed ^ word) * 0x9e3779b1u + seed;
    h = (h ^ h >> 15) * 0x85ebca77u;
    return h ^ h >> 13;
}

uint bucketOf(uint key) {
    uint bucket, fraction;
    umulExtended(key, BUCKETS * frame.segment_capacity, bucket, fraction);
    return bucket;
}

bool has(uint flags, uint flag) { return (flags & flag) != 0; }

bool isCurvatureLine(uint flags) { return has(CURVATURE_KINDS, 1u << (flags & KIND_BITS)); }

// Whether a curve stays in its place on the part as the camera moves.
bool isFixed(uint id) { return id < FIRST_VIEW_CURVE; }

// In pixels.
float arcOf(Curve curve) { return float(curve.arc) / ARC_SCALE; }

float familyWeight(uint kind) {
    vec4 four = uniforms.weights[kind / 4];
    vec2 two = has(kind, 2) ? four.zw : four.xy;
    return has(kind, 1) ? two.y : two.x;
}

// Importance is t / (t + t₀) for a strength t. This multiplies the strength, and so stays below 1.
float strengthened(float importance, float factor) {
    return importance * factor / (1.0 + (factor - 1.0) * min(importance, 0.999));
}

// The length that a curvature line needs so as not to read as a scratch.
float neededOfCurvature(float importance) {
    float sharpness = ramp(frame.threshold, frame.threshold + SHARP, importance);
    return frame.least_length * FAINT_LENGTH * pow(SHARP_LENGTH / FAINT_LENGTH, sharpness);
}

// Shares of their usual strength on a machined part, where suggestive contours mostly show the
// tessellation, and tangent edges already mark most of what ridges and valleys would.
const float MACHINED_SUGGESTION = 0.2, MACHINED_CREST = 0.6;
// A mesh is one of few polygons between these gains of its ridges. There its ridges and suggestive
// contours mostly echo the polygons' edges, and keep this share of their strength.
const vec2 LOW_POLY = vec2(0.38, 0.26);
const float LOW_POLY_STRENGTH = 0.25;

float lowPoly(Instance instance) { return ramp(LOW_POLY.x, LOW_POLY.y, instance.ridge_gain); }

// The importance of a curvature line, as the user and its part's relief weight it.
float weighted(float importance, uint kind, Instance instance) {
    // Suggestive contours keep far from other lines, so they fill only the calm places of any part.
    float gain = kind == RIDGE ? instance.ridge_gain : kind == SUGGESTIVE ? 1.0 : instance.gain;
    gain *= mix(kind == SUGGESTIVE ? MACHINED_SUGGESTION : MACHINED_CREST, 1.0, instance.light.w);
    if (kind == RIDGE || kind == SUGGESTIVE) gain *= mix(1.0, LOW_POLY_STRENGTH, lowPoly(instance));
    return strengthened(importance, instance.weight * gain * familyWeight(kind));
}
