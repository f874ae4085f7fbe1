// The directional importance buffers (eqs. 6 and 7). A sample claims the cells that it runs through,
// in the two buffers nearest to its direction, and each cell keeps the greatest claim. From the top,
// its bits are the line's rank, its curve's name, its strength, its distance from the cell's centre
// and its angle to the buffer. So a line knows its own claims, and learns exactly where a rival runs.
// As a float a claim is normal and ordered as its bits, so MAX blending and atomicMax agree.
//
// The paper draws claims wide and reads one pixel. Then a strong line just out of reach hides a
// weaker rival close by, so we draw them narrow and read across.
#include "sample.glsl"

const uint ANGLE_BITS = 4, OFFSET_BITS = 5, STRENGTH_BITS = 3, NAME_BITS = 10, MASS_BITS = 6;
const uint PLACE_BITS = ANGLE_BITS + OFFSET_BITS + STRENGTH_BITS;
const uint LEAST_NORMAL_FLOAT = 1u << 23;
// A line passes through no cell whose centre is farther from it, in cells.
const float MOST_OFFSET = 0.75;
// A line suppresses as far as it is there itself, so that its neighbour comes in as it goes.
const float FAINTEST_CLAIM = FAINTEST_CANDIDATE, FULLEST_CLAIM = 0.9;
// Ranks in each doubling of a line's mass.
const float RANKS_AN_OCTAVE = 5.0;

// Ranks: a line of one class suppresses every line of the classes below.
const uint CLASS_CURVATURE = 0, CLASS_EDGE = 1, CLASS_OCCLUDING = 2, CLASS_OUTLINE = 3;

// Names settle ties. One that changes with the view would settle them by turns, so it gives
// `finerBits` of its own to the mass.
uint claimOf(uint lineClass, float mass, uint name, uint finerBits) {
    float rank = clamp(RANKS_AN_OCTAVE * log2(1.0 + mass), 0.0, float((1u << MASS_BITS) - 1));
    uint nameBits = NAME_BITS - finerBits;
    return lineClass << (MASS_BITS + NAME_BITS) | uint(rank * float(1u << finerBits)) << nameBits | name >> (32 - nameBits);
}

// A curve's class changes along it. Its name alone is so short that two neighbours in most pictures share one.
// An edge's mass changes too, where something cuts it in two.
bool areOfOneCurve(uint claim, uint other, bool isEdge) { return bitfieldExtract(claim ^ other, 0, int(isEdge ? NAME_BITS : MASS_BITS + NAME_BITS)) == 0; }

uint classOf(uint claim) { return claim >> (MASS_BITS + NAME_BITS); }

// The angle of a line in buffers, from 0 to DIRECTIONS.
float bearingOf(vec2 direction) {
    return fract(atan(direction.y, direction.x + 1e-20) / PI + 1.0) * (float(DIRECTIONS) - 1e-4);
}

vec2 acrossBearing(float bearing) {
    float angle = bearing * PI / float(DIRECTIONS);
    return vec2(-sin(angle), cos(angle));
}

ivec2 nearestCell(vec2 place) {
    return clamp(ivec2(place), ivec2(frame.importance_origin), ivec2(frame.importance_origin + frame.importance_size - 1));
}

uint cellIndex(ivec2 cell) {
    uvec2 inside = uvec2(cell) - frame.importance_origin;
    return inside.y * frame.importance_size.x + inside.x;
}

bool isOnGrid(ivec2 cell) { return all(lessThan(uvec2(cell) - frame.importance_origin, frame.importance_size)); }

struct Claimant {
    uint claim;
    // In cells.
    vec2 place, across;
    float bearing;
    // From 0 to 1.
    float strength;
};

float strengthOf(float free) { return ramp(FAINTEST_CLAIM, FULLEST_CLAIM, free); }

Claimant claimantOf(uint index) {
    vec2 across = sampleAt(index).across;
    return Claimant(sampleAt(index).claim, sampleAt(index).position / frame.importance_cell, across, sampleAt(index).bearing, strengthOf(valueOf(VALUE_FREE, index)));
}

// The first of the two by two cells that a sample may claim.
ivec2 firstCell(Claimant claimant) { return ivec2(floor(claimant.place - 0.5)); }

// What a sample writes to a cell of the buffer below its bearing, and of the one above.
uvec2 claimsOn(Claimant claimant, ivec2 cell) {
    float offset = dot(vec2(cell) + 0.5 - claimant.place, claimant.across);
    if (abs(offset) >= MOST_OFFSET) return uvec2(0);
    uint offsetCode = uint((offset / MOST_OFFSET + 1.0) * float(1u << (OFFSET_BITS - 1)));
    uint angleCode = uint(fract(claimant.bearing) * float(1u << (ANGLE_BITS - 1)));
    uint strengthCode = uint(claimant.strength * (float(1u << STRENGTH_BITS) - 0.5));
    uint bits = LEAST_NORMAL_FLOAT + (claimant.claim << PLACE_BITS | strengthCode << (ANGLE_BITS + OFFSET_BITS) | offsetCode << ANGLE_BITS | angleCode);
    return uvec2(bits + (1u << (ANGLE_BITS - 1)), bits);
}

struct Rival {
    uint claim;
    // In cells from the cell's centre.
    float offset;
    float bearing, strength;
};

Rival rivalOf(uint stored, uint direction) {
    uint bits = max(stored, LEAST_NORMAL_FLOAT) - LEAST_NORMAL_FLOAT;
    float offset = (float(bitfieldExtract(bits, int(ANGLE_BITS), int(OFFSET_BITS))) + 0.5) / float(1u << (OFFSET_BITS - 1)) - 1.0;
    float angle = (float(bitfieldExtract(bits, 0, int(ANGLE_BITS))) + 0.5) / float(1u << (ANGLE_BITS - 1)) - 1.0;
    return Rival(bits >> PLACE_BITS, offset * MOST_OFFSET, float(direction == 0 && angle < 0.0 ? DIRECTIONS : direction) + angle, float(bitfieldExtract(bits, int(ANGLE_BITS + OFFSET_BITS), int(STRENGTH_BITS)) + 1) / float(1u << STRENGTH_BITS));
}

bool isClaiming(uint claim, float free) { return free > FAINTEST_CLAIM && claim != 0; }
