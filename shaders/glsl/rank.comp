// The rank with which each sample meets its neighbours, and its first claims.
#include "density.glsl"
#include "importance.glsl"

layout(local_size_x = GROUP) in;

// An edge that hides something for this many units counts as so many times as long. So it outranks
// its like, but the rim of a hole does not break a long edge that passes by.
const float OCCLUDING_LENGTH = 12.0, OCCLUDING_WORTH = 3.0;
// A ridge or a valley of the cache has this much mass in each unit of its length. Where both would
// do, the valley gets the line, since a shadow lies there.
const float VALLEY_MASS = 0.2, RIDGE_MASS = 0.1;
// A line that slides with the view must yield to any that stays, or the two would take turns. This
// power keeps the order of the sliding lines' masses, and presses those of up to 1,000 pixels under
// the least mass of a line that stays.
const float SLIDING_POWER = 0.3, LEAST_STAYING_MASS = 7.0;
// A smooth contour is where the surface really ends, so it outranks every curvature line.
// This power spreads the contours over the ranks that are left.
const float LEAST_CONTOUR_MASS = 1000.0, CONTOUR_POWER = 0.2;
// The bits of a sliding line's name that rank it more finely.
const uint FINER_BITS = 4;

// A whole curve has one mass, so two neighbours do not take turns to win along their length. A
// cached line's comes from the model alone, so that like lines do not swap as the camera moves.
float massOf(Curve curve, uint flags) {
    uint kind = flags & KIND_BITS;
    float mass = float(curve.mass) / DENSITY_SCALE;
    if (has(flags, LINE_HARD)) {
        float size = isFixed(curve.id) ? curve.model_length : arcOf(curve) / frame.unit;
        return size * (mass > OCCLUDING_LENGTH * frame.unit ? OCCLUDING_WORTH : 1.0);
    }
    if (has(VIEW_CURVATURE_KINDS, 1u << kind)) return pow(mass, SLIDING_POWER) - 1.0;
    if (!isCurvatureLine(flags)) return LEAST_CONTOUR_MASS * pow(1.0 + mass, CONTOUR_POWER);
    return LEAST_STAYING_MASS + curve.model_length * (kind == RIDGE ? RIDGE_MASS : VALLEY_MASS);
}

uint classOfLine(uint flags) {
    if (has(flags, LINE_OUTLINE)) return CLASS_OUTLINE;
    if (has(flags, LINE_HARD)) return (flags & KIND_BITS) == TANGENT ? CLASS_CURVATURE : CLASS_EDGE;
    return has(flags, LINE_EMPHASISED) ? CLASS_OCCLUDING : CLASS_CURVATURE;
}

void main() {
    if (ITEM_INDEX >= candidateSampleCount()) return;
    uint index = candidateSampleAt(ITEM_INDEX);
    uint flags = sampleAt(index).flags;

    vec2 direction = -perpendicular(sampleAt(index).across);
    if (!has(flags, LINE_HARD)) {
        Walk walk = walkFrom(index);
        direction = sampleAt(along(walk, 2)).position - sampleAt(along(walk, -2)).position;
    }
    float bearing = bearingOf(direction);
    samples[index].bearing = bearing;
    vec2 across = acrossBearing(bearing);
    samples[index].across = across;

    Curve curve = curveAt(sampleAt(index).curve);
    uint claim = claimOf(classOfLine(flags), massOf(curve, flags), hash(0, curve.name), has(flags, LINE_HARD) || isFixed(curve.id) ? 0 : FINER_BITS);
    // Hatching is a tone, and neither gives way nor takes room.
    if ((flags & KIND_BITS) == HATCH) claim = 0;
    samples[index].claim = claim;
    Claimant claimant = Claimant(claim, sampleAt(index).position / frame.importance_cell, across, bearing, 0.0);
    makeClaims(claimant, valueOf(VALUE_FREE, index));
}
