// The width of the ink (eq. 5), and the rank with which each sample meets its neighbours.
#include "claim.glsl"
#include "density.glsl"

layout(local_size_x = GROUP) in;

// In units: an edge that hides something for this long outranks those that do not.
const float OCCLUDING_LENGTH = 12.0;

void main() {
    if (ITEM_INDEX >= hopefulCount()) return;
    uint index = hopefulAt(ITEM_INDEX);
    uint flags = sampleAt(index).flags, head = sampleAt(index).curve;
    samples[index].width = frame.pen / (frame.crowding + densityAt(sampleAt(index).position));

    vec2 direction = -perpendicular(sampleAt(index).across);
    if (!has(flags, LINE_HARD)) {
        Walk walk = walkFrom(index);
        direction = sampleAt(along(walk, 2)).position - sampleAt(along(walk, -2)).position;
    }
    float bearing = bearingOf(direction);
    samples[index].bearing = bearing;
    samples[index].across = acrossBearing(bearing);

    // A whole curve has one mass, so two neighbours do not take turns to win. A cached edge's comes
    // from the model alone, so that equal edges do not swap as the camera moves.
    uint line = segmentAt(head).line;
    bool isCachedEdge = line != 0 && has(flags, LINE_HARD);
    float mass = isCachedEdge ? segmentAt(head).line_length : has(flags, LINE_HARD) ? float(curveAt(head).arc) / 16.0 : float(curveAt(head).mass) / DENSITY_SCALE;
    uint kind = flags & KIND_BITS;
    // Where both would do, a hollow gets the line: that is where a shadow lies.
    if (kind == RIDGE) mass *= 0.5;
    // A line that slides with the view yields to any that stays: else the two would take turns.
    if (has(VIEW_CURVATURE_KINDS, 1u << kind)) mass = pow(mass, 0.3) - 1.0;
    else if (!has(flags, LINE_HARD)) mass += 7.0;
    // An edge is judged whole, or the pen would jump to its neighbour halfway along.
    bool occludes = has(flags, LINE_HARD) ? float(curveAt(head).mass) / DENSITY_SCALE > OCCLUDING_LENGTH * frame.unit : has(flags, LINE_EMPHASISED);
    uint lineClass = has(flags, LINE_OUTLINE) ? CLASS_OUTLINE
        : occludes ? CLASS_OCCLUDING
        : !has(flags, LINE_HARD) || kind == TANGENT ? CLASS_CURVATURE : CLASS_EDGE;
    // Hatching is a tone, and neither gives way nor takes room.
    samples[index].claim = kind == HATCH ? 0 : claimOf(lineClass, mass, line != 0 ? line : segmentAt(head).identity);
}
