// A sample gives way to a line of higher rank that runs beside it (eq. 7), and claims for
// the next round with what is left of it.
#include "importance.glsl"

layout(local_size_x = GROUP) in;

// Lines this near in direction are parallel, and this far apart they cross; in buffers of 45°.
const float PARALLEL = 0.55, CROSSING = 0.85;
// Edges that meet at a sharp corner must reach it, so they cross sooner.
const float EDGE_TURN = 1.3;
// The share of the reach at which an edge begins to come back, and a smooth line, which fades in.
const float EDGE_RETURN = 0.82, SMOOTH_RETURN = 0.6;
// Cells between readings: no line slips through.
const float STEP = 0.75;
// The last reading is taken if it would lie no more than this share of a step beyond the reach.
const float LAST_STEP = 0.3;

// Shares of the usual reach. Edges are real, and may run closer than lines that only describe a
// form. A ridge or a suggestive contour beside another line mostly tells of the same step again.
const float EDGE_REACH = 0.72, CONTOUR_REACH = 0.82, CURVATURE_REACH = 1.25, RIDGE_REACH = 1.7, SUGGESTIVE_REACH = 2.7;
// The most that a ridge keeps from an edge or from a line that hides something, since that line
// tells of another face.
const float RIDGE_CLEARANCE = 1.35;
// An edge keeps this many times as far from the outline, whose pen is wider.
const float OUTLINE_CLEARANCE = 1.12;
// The two sides of a fillet that is narrower than this share get one line.
const float TANGENT_REACH = 1.6;
// In pixels, or in units where those are smaller. The outline gives way only to an outline whose
// ink covers it, as on the two sides of a thin rod.
const float COVERED = 1.5;

float reachOf(uint flags) {
    if (has(flags, LINE_OUTLINE)) return COVERED * min(frame.unit, 1.0);
    uint kind = flags & KIND_BITS;
    if (has(flags, LINE_HARD)) return frame.reach * (kind == TANGENT ? TANGENT_REACH : EDGE_REACH);
    return frame.reach * (kind == SUGGESTIVE ? SUGGESTIVE_REACH : kind == RIDGE ? RIDGE_REACH : kind == CONTOUR ? CONTOUR_REACH : CURVATURE_REACH);
}

float suppression(Claimant own, ivec2 cell, uint direction, float reach, uint flags) {
    Rival rival = rivalOf(pick(claimsAt(cellIndex(cell)), direction), direction);
    if (rival.claim <= own.claim || areOfOneCurve(rival.claim, own.claim, has(flags, LINE_HARD))) return 0.0;
    float turn = abs(rival.bearing - own.bearing);
    // Bearings wrap at half a turn, where a line's two sides change places.
    bool wraps = turn > float(DIRECTIONS) / 2.0;
    float apart = abs((wraps ? -rival.offset : rival.offset) + dot(own.place - vec2(cell) - 0.5, own.across));
    turn = wraps ? float(DIRECTIONS) - turn : turn;
    bool isHard = has(flags, LINE_HARD);
    if ((flags & KIND_BITS) == RIDGE && classOf(rival.claim) != CLASS_CURVATURE) reach = RIDGE_CLEARANCE * frame.reach;
    if (isHard && !has(flags, LINE_OUTLINE) && classOf(rival.claim) == CLASS_OUTLINE) reach *= OUTLINE_CLEARANCE;
    float nearness = ramp(reach, (isHard ? EDGE_RETURN : SMOOTH_RETURN) * reach, apart * frame.importance_cell);
    return rival.strength * nearness * ramp(CROSSING, PARALLEL, turn * (isHard ? EDGE_TURN : 1.0));
}

void main() {
    if (ITEM_INDEX >= candidateSampleCount()) return;
    uint index = candidateSampleAt(ITEM_INDEX);
    float candidate = valueOf(VALUE_CANDIDATE, index);
    Claimant own = claimantOf(index);
    uint flags = sampleAt(index).flags;
    if ((flags & KIND_BITS) == HATCH) return;
    float reach = reachOf(flags);
    // A rival claims the buffers on both sides of its bearing, so a parallel one is in the nearest.
    uint direction = uint(own.bearing + 0.5) % DIRECTIONS;
    float lost = 0.0;
    int steps = max(int(reach / (STEP * frame.importance_cell) + LAST_STEP), 1);
    for (int k = -steps;; k++) {
        ivec2 cell = nearestCell(own.place + own.across * (STEP * float(k)));
        lost = max(lost, suppression(own, cell, direction, reach, flags));
        if (k == steps) break;
    }
    VALUE(VALUE_FREE, index) = candidate * (1.0 - lost);
    makeClaims(own, candidate * (1.0 - lost));
}
