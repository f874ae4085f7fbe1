// One round of pointer jumping: each run takes in those after it. The shader that includes this
// gives `round` and `knownRun`.
layout(local_size_x = GROUP) in;

void jump() {
    uint index = ITEM_INDEX;
    if (index == 0) queues[QUEUE_ROUNDS].count = round + 1;
    if (index >= segmentCount()) return;
    bool isUnfinished = false;
    for (uint node = 2 * index; node < 2 * index + 2; node++) {
        Run run = knownRun(node);
        uint leastIdentity = segmentAt(run.least / 2).identity;
        for (uint hop = 0; hop + 1 < RUNS_A_ROUND && !has(run.next, ENDED); hop++) {
            Run after = knownRun(run.next);
            uint identity = segmentAt(after.least / 2).identity;
            // A walk that meets its least segment again has seen the whole loop.
            run.next = after.least == run.least ? ENDED | LOOPED : after.next;
            if (identity < leastIdentity || identity == leastIdentity && after.least / 2 < run.least / 2) {
                leastIdentity = identity;
                run.least = after.least;
                run.arcToLeast = run.arc + after.arcToLeast;
            }
            run.arc += after.arc;
        }
        storeRun(round + 1, node, run);
        isUnfinished = isUnfinished || !has(run.next, ENDED);
    }
    if (isUnfinished && queues[QUEUE_ROUNDS + round + 1].groups.x == 0) {
        queues[QUEUE_ROUNDS + round + 1].groups = queues[QUEUE_SEGMENTS].groups;
    }
}
