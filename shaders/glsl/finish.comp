// The verdict on each sample, and its width: remnants go, and lines that matter more are heavier.
#include "density.glsl"
#include "stroke.glsl"

layout(local_size_x = GROUP) in;

// Shares of the pen's width: of the least important line, and of an edge that hides nothing.
const float LIGHTEST = 0.45, EDGE = 0.72;
// A machined part's outline is this much heavier, as in technical illustration.
const float MACHINED_OUTLINE = 1.2;
// The outline loses its extra weight between these, or it would clog a railing or a small figure.
const vec2 CLOGGING_DENSITY = vec2(0.13, 0.26);
// An edge has its full weight from this importance, which is about that of a right angle.
const float FULL_EDGE = 0.526;
// The thinnest line that is kept whole, in pixels: a thinner one would only be grey.
const float THINNEST = 0.9;
// What a neighbour has left of a line must be this many times longer than a whole one.
const float REMNANT = 1.4;
// Half the stretch over which the weight of the outline is eased in, in samples.
const int EASE = 4;
// However short a stretch of outline is, it has this share of the outline's extra weight.
const float LEAST_OUTLINE = 0.6;
// While the camera moves, a line widens over these verdicts instead of appearing at once.
const float FAINTEST = 0.2, FULLEST = 0.9;
// On a sculpted part, the octaves by which a line is heavier: anywhere, so that its lit side
// does not fade away, and then in full shade and at the model's front.
const float SCULPTED_OCTAVES = 0.22, SHADE_OCTAVES = 0.75, DEPTH_OCTAVES = 0.4;
// A line inside the outline lies on a surface that faces the eye, and so is usually lit by this much.
const float USUAL_LIT = 0.35;
// The weight of a smooth line grows over these importances, and these octaves of its mass in units.
const vec2 FORM_IMPORTANCE = vec2(0.3, 0.8), FORM_OCTAVES = vec2(1.5, 6.0);
// Shares of the pen's width, for the slightest form and for a contour that hides next to nothing.
const float LIGHTEST_FORM = 0.34, SLIGHT_CONTOUR = 0.75;
// The share of its weight that the smallest form keeps, and that a ridge does, which catches the light.
const float SMALL_FORM = 0.5, LIT_RIDGE = 0.6;
// A suggestive contour only hints at a form, and is as heavy as a valley of this much less importance.
const float MERE_SUGGESTION = 0.12;
// Other lines are looked for at so many places, this many units away.
const int COMPANY_READINGS = 6;
const float COMPANY_REACH = 24.0;
// The densities round a line by itself, and round one with neighbours about 25 units away.
const vec2 COMPANY_DENSITY = vec2(0.012, 0.04);
// A curvature line by itself must be this many times as long.
const float LONE_LENGTH = 1.4;
// And so must one on a machined part, where a short one is a flaw of the tessellation.
const float MACHINED_LENGTH = 5.0;
// The same holds on a mesh of few polygons.
const float LOW_POLY_LENGTH = 3.5;

// How far a line has others round it, from 0 to 1. A short line among others is a tooth, a lash or
// a scale, and by itself it is a scratch.
float companyAt(vec2 position) {
    float sum = 0.0;
    for (int k = 0; k < COMPANY_READINGS; k++) {
        float angle = float(k) * radians(360.0) / float(COMPANY_READINGS);
        vec2 there = position + COMPANY_REACH * frame.unit * vec2(cos(angle), sin(angle));
        sum += densityAt(clamp(there, vec2(0), vec2(frame.size)));
    }
    return ramp(COMPANY_DENSITY.x, COMPANY_DENSITY.y, sum / float(COMPANY_READINGS));
}

// A wrinkle is lighter than a nose: a smooth line's weight follows how sharp and how large its form is.
float weightOfForm(Curve curve, uint flags, float importance) {
    if (!isCurvatureLine(flags)) return SLIGHT_CONTOUR;
    float sharpness = ramp(FORM_IMPORTANCE.x, FORM_IMPORTANCE.y, importance - ((flags & KIND_BITS) == SUGGESTIVE ? MERE_SUGGESTION : 0.0));
    float size = ramp(FORM_OCTAVES.x, FORM_OCTAVES.y, log2(float(curve.mass) / DENSITY_SCALE / frame.unit + 1.0));
    float share = sharpness * mix(SMALL_FORM, 1.0, size) * ((flags & KIND_BITS) == RIDGE ? LIT_RIDGE : 1.0);
    return mix(LIGHTEST_FORM, 1.0, share);
}

void main() {
    if (ITEM_INDEX >= candidateSampleCount()) return;
    uint index = candidateSampleAt(ITEM_INDEX);
    float kept = valueOf(VALUE_MENDED, index), width = 0.0, taper = 0.0;
    if (kept > 0.0) {
        Walk walk = walkFrom(index);
        uint flags = sampleAt(index).flags;
        float importance = sampleAt(index).importance, needed = neededLength(flags, importance);
        Curve curve = curveAt(sampleAt(index).curve);
        float sculpted = instanceAt(curve.instance).light.w;
        if (isCurvatureLine(flags)) {
            float ofSculpted = mix(LONE_LENGTH, 1.0, companyAt(sampleAt(index).position)) * mix(1.0, LOW_POLY_LENGTH, lowPoly(instanceAt(curve.instance)));
            needed *= mix(MACHINED_LENGTH, ofSculpted, sculpted);
        }
        bool tapers = !has(flags, LINE_HARD | LINE_OUTLINE);
        vec2 extent = extentOf(walk, VALUE_MENDED, max(SURELY_LONG * REMNANT * needed, tapers ? frame.taper : 0.0));
        vec2 before = extentOf(walk, VALUE_CANDIDATE, SURELY_LONG * REMNANT * needed);
        needed *= mix(1.0, REMNANT, ramp(0.0, needed, before.x + before.y - extent.x - extent.y));
        if (frame.eliminate != 0) kept *= strokeShare(walk, flags, extent, needed);

        // The means over the nearby samples: of being on the outline, of the step in depth, and of shade.
        vec3 shares = vec3(0);
        for (int k = -EASE; k <= EASE; k += 2) {
            uint there = along(walk, k);
            bool isOutline = has(sampleAt(there).flags, LINE_OUTLINE);
            shares += vec3(isOutline, isOutline ? 1.0 : saturate(sampleAt(there).step), sampleAt(along(walk, 2 * k)).shade) / float(EASE + 1);
        }
        if (has(flags, LINE_OUTLINE)) shares.xy = max(shares.xy, LEAST_OUTLINE);
        float weight = has(flags, LINE_HARD) ? mix(LIGHTEST, EDGE, min(importance / FULL_EDGE, 1.0)) : weightOfForm(curve, flags, importance);
        float density = densityAt(sampleAt(index).position);
        weight = mix(mix(weight, 1.0, shares.y), mix(frame.outline_weight * mix(MACHINED_OUTLINE, 1.0, sculpted), 1.0, ramp(CLOGGING_DENSITY.x, CLOGGING_DENSITY.y, density)), shares.x);
        // An edge that hides something follows the light too, or the contour that it continues would end in a step.
        float lit = has(flags, LINE_HARD) ? sculpted * shares.y : sculpted;
        float nearness = 2.0 * ramp(frame.closeness_range.x, frame.closeness_range.y, sampleAt(index).found.z) - 1.0;
        float shade = isCurvatureLine(flags) ? shares.z + USUAL_LIT : shares.z;
        weight *= exp2(lit * (SCULPTED_OCTAVES + SHADE_OCTAVES * shade + DEPTH_OCTAVES * nearness));
        if ((flags & KIND_BITS) == HATCH || (flags & KIND_BITS) == TANGENT) weight = LIGHTEST;
        // The pen is finer where lines are dense (eq. 5).
        width = max(weight * frame.pen / (frame.crowding + density), THINNEST);
        taper = smoothstep(FAINTEST, FULLEST, kept);
        if (tapers && frame.eliminate != 0) {
            float toEnd = min(extent.x, extent.y) / max(frame.taper, 1e-3);
            taper *= mix(TIP_WIDTH, 1.0, max(sqrt(saturate(toEnd)), shares.x));
        }
    }
    samples[index].kept = kept;
    samples[index].width = width;
    samples[index].taper = taper;
}
