// The first segment of each curve reserves the curve's samples.
#include "place.glsl"

layout(local_size_x = GROUP) in;

// A whole curve shorter than this share of the spacing could not be seen, and gets no samples.
const float SPECK = 0.2;

void main() {
    uint index = ITEM_INDEX;
    if (index >= segmentCount()) return;
    Place place = placeOf(index);
    if (place.head != index) return;
    uint steps = max(uint(float(place.arc) / (16.0 * frame.spacing) + 0.5), 1);
    if (float(place.arc) < 16.0 * SPECK * frame.spacing) steps = 0;
    curves[index] = Curve(append(QUEUE_SAMPLES, steps + min(steps, 1), GROUP, frame.sample_capacity), steps, place.arc, 0);
}
