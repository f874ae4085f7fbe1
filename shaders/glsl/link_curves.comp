// The first segment of each curve reserves the curve's samples.
#include "place.glsl"

layout(local_size_x = GROUP) in;

// A whole curve shorter than this share of the spacing could not be seen, and gets no samples.
const float SPECK = 0.2;

void main() {
    uint index = ITEM_INDEX;
    if (index >= segmentCount() || !isLinked()) return;
    Place place = placeOf(index);
    if (place.head != index) return;
    uint steps = max(uint(float(place.arc) / (ARC_SCALE * frame.spacing) + 0.5), 1);
    if (float(place.arc) < ARC_SCALE * SPECK * frame.spacing) steps = 0;
    uint first = append(QUEUE_SAMPLES, steps + min(steps, 1), GROUP, frame.sample_capacity);
    Segment head = segmentAt(index);
    // A curve that slides with the view is named after its first segment.
    uint id = isFixed(head.curve) ? head.curve : FIRST_VIEW_CURVE | head.identity;
    curves[index] = Curve(first, steps, place.arc, 0, head.instance, id, head.model_length, id ^ head.instance * INSTANCE_NAMES);
}
