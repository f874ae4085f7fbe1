// One round of pointer jumping: each run takes in those after it. The shader that includes this
// gives `round` and `knownRun`.
layout(local_size_x = GROUP) in;

// Adds the next run to one that has not ended.
void extend(inout Run run, inout uint leastIdentity) {
    if (has(run.next, ENDED)) return;
    Run after = knownRun(run.next);
    uint identity = choicesOf(after.least / 2).identity;
    // A walk that meets its least segment again has seen the whole loop.
    run.next = after.least == run.least ? ENDED | LOOPED : after.next;
    if (identity < leastIdentity || identity == leastIdentity && after.least / 2 < run.least / 2) {
        leastIdentity = identity;
        run.least = after.least;
        run.arcToLeast = run.arc + after.arcToLeast;
    }
    run.arc += after.arc;
}

void jump() {
    uint index = ITEM_INDEX;
    if (index == 0) queues[QUEUE_ROUNDS].count = round + 1;
    if (index >= segmentCount()) return;
    // The two ways are walked in step, so that their reads overlap.
    Run back = knownRun(2 * index), on = knownRun(2 * index + 1);
    uvec2 identities = uvec2(choicesOf(back.least / 2).identity, choicesOf(on.least / 2).identity);
    bool isUnfinished;
    for (uint runs = 2;; runs++) {
        extend(back, identities.x);
        extend(on, identities.y);
        isUnfinished = !has(back.next & on.next, ENDED);
        if (!isUnfinished || runs == RUNS_A_ROUND) break;
    }
    storeRun(round + 1, 2 * index, back);
    storeRun(round + 1, 2 * index + 1, on);
    if (isUnfinished && queues[QUEUE_ROUNDS + round + 1].groups.x == 0) {
        queues[QUEUE_ROUNDS + round + 1].groups = queues[QUEUE_SEGMENTS].groups;
    }
}
