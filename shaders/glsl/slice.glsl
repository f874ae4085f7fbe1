// Heavy work is dealt out among several submissions, so that none runs until a watchdog resets the
// device. Slice k of n takes items k, k + n, k + 2n and so on.
layout(push_constant) uniform SliceBlock { Slice slice; };

uint sliced(uint item) { return item * slice.count + slice.index; }
