// A later round of pointer jumping, which starts from the runs of the round before.
#include "link.glsl"

layout(push_constant) uniform RoundBlock { uint round; };

Run knownRun(uint node) { return runOf(round, node); }

#include "jump.glsl"

void main() { jump(); }
