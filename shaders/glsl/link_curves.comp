// The first segment of each curve reserves the curve's samples.
#include "place.glsl"

layout(local_size_x = GROUP) in;

void main() {
    uint index = ITEM_INDEX;
    if (index >= segmentCount()) return;
    Place place = placeOf(index);
    if (place.head != index) return;
    uint steps = max(uint(float(place.arc) / (16.0 * frame.spacing) + 0.5), 1);
    curves[index] = Curve(append(QUEUE_SAMPLES, steps + 1, GROUP, frame.sample_capacity), steps, place.arc, 0);
}
