// One round of pointer jumping: each run takes in those after it. The shader that includes this
// gives `round` and `knownRun`.
layout(local_size_x = GROUP) in;

// Adds the next run to one that has not ended.
void extend(inout Known own) {
    if (has(own.run.next, ENDED)) return;
    Known after = knownRun(own.run.next, own.ahead);
    // A walk that meets its least segment again has seen the whole loop.
    own.run.next = after.run.least == own.run.least ? ENDED | LOOPED : after.run.next;
    bool isTie = after.leastIdentity == own.leastIdentity;
    if (after.leastIdentity < own.leastIdentity || isTie && after.run.least / 2 < own.run.least / 2) {
        own.leastIdentity = after.leastIdentity;
        own.run.least = after.run.least;
        own.run.arcToLeast = own.run.arc + after.run.arcToLeast;
    }
    own.run.arc += after.run.arc;
    own.ahead = after.ahead;
}

void jump() {
    uint index = ITEM_INDEX;
    if (index == 0) queues[QUEUE_ROUNDS].count = round + 1;
    if (index >= segmentCount()) return;
    // The two ways are walked in step, so that their reads overlap.
    Known back = knownRun(2 * index, choicesOf(index)), on = knownRun(2 * index + 1, choicesOf(index));
    bool isUnfinished;
    for (uint runs = 2;; runs++) {
        extend(back);
        extend(on);
        isUnfinished = !has(back.run.next & on.run.next, ENDED);
        if (!isUnfinished || runs == RUNS_A_ROUND) break;
    }
    storeRun(round + 1, 2 * index, back.run);
    storeRun(round + 1, 2 * index + 1, on.run);
    if (isUnfinished && queues[QUEUE_ROUNDS + round + 1].groups.x == 0) {
        queues[QUEUE_ROUNDS + round + 1].groups = queues[QUEUE_SEGMENTS].groups;
    }
}
