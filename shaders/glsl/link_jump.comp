// A later round of pointer jumping, which starts from the runs of the round before.
#include "link.glsl"

layout(push_constant) uniform RoundBlock { uint round; };

Known knownRun(uint node, Choices unread) {
    Run run = runOf(round, node);
    return Known(run, choicesOf(run.least / 2).identity, unread);
}

#include "jump.glsl"

void main() { jump(); }
