// A colour scale from dark blue through red to pale yellow, rising evenly in lightness.
vec3 heat(float t) {
    vec3 low = mix(vec3(0.10, 0.09, 0.33), vec3(0.80, 0.22, 0.36), clamp(2.0 * t, 0.0, 1.0));
    return mix(low, vec3(1.0, 0.93, 0.55), clamp(2.0 * t - 1.0, 0.0, 1.0));
}
