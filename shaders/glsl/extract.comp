// The compute twin of extract.geom, for the faces that find.comp queued.
#include "extract.glsl"

layout(local_size_x = GROUP) in;

void main() {
    if (ITEM_INDEX >= countOf(QUEUE_CANDIDATES, frame.candidate_capacity)) return;
    uvec3 candidate = candidateAt(ITEM_INDEX).xyz;
    extractLine(candidate.x, candidate.y, candidate.z);
}
