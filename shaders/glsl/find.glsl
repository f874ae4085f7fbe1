// Which view-dependent lines a face holds. The geometry shader and its compute twin both call this.
#include "fields.glsl"

// In a set of kinds, bit FIRST_EDGE + k says that edge k is a faceted contour.
const uint FIRST_EDGE = 28;

Field contourField(Instance instance, Vertex vertex) {
    return Field(vec3(0), dot(vertex.normal, towardsEye(instance, vertex.position)), 1.0);
}

bool facesEye(Instance instance, vec3 a, vec3 b, vec3 c) {
    return dot(unitOrZero(cross(b - a, c - a)), towardsEye(instance, a)) > EDGE_ON;
}

// The face that looks at the eye owns the edge. Sharp edges are among the cached lines.
bool isFacetedContour(Instance instance, uint face, uint flags, uint edge, vec3 from, vec3 to) {
    if (has(flags, FACE_SHARP_EDGE << edge)) return false;
    uint twin = wordAt(twins, 3 * (instance.first_face + face) + edge);
    uvec4 corners = faceOf(instance, twin / 3);
    uint apex = twin % 3 == 0 ? corners.z : twin % 3 == 1 ? corners.x : corners.y;
    return !facesEye(instance, to, from, vertexOf(instance, apex).position);
}

bool crosses(Field a, Field b, Field c) {
    return int(isCrossed(a, b)) + int(isCrossed(b, c)) + int(isCrossed(c, a)) == 2;
}

uint findFamily(Instance instance, uint kind, Seen p, Seen q, Seen r) {
    if (!has(FAMILIES, 1u << kind)) return 0;
    Field f = fieldOf(kind, p), g = fieldOf(kind, q), h = fieldOf(kind, r);
    float best = weighted(importanceOfTurn(max(f.turn, max(g.turn, h.turn)), 0.5), kind, instance);
    return uint(crosses(f, g, h) && best * exp2(2.0 * abs(frame.painted)) > LEAST_USEFUL * frame.threshold) << kind;
}

// Those of `wanted` that cross a face.
uint findLines(Instance instance, uint face, uint wanted) {
    uvec4 corners = faceOf(instance, face);
    Vertex a = vertexOf(instance, corners.x), b = vertexOf(instance, corners.y), c = vertexOf(instance, corners.z);
    bool isFaceted = has(corners.w, FACE_FACETED);
    bool followsEdges = isFaceted || has(instance.flags, INSTANCE_FOLLOWS_EDGES);
    uint found = 0;
    if (SEARCH == QUEUE_EDGES) {
        if (!followsEdges || !facesEye(instance, a.position, b.position, c.position)) return 0;
        found |= uint(isFacetedContour(instance, face, corners.w, 0, a.position, b.position)) << FIRST_EDGE;
        found |= uint(isFacetedContour(instance, face, corners.w, 1, b.position, c.position)) << FIRST_EDGE + 1;
        found |= uint(isFacetedContour(instance, face, corners.w, 2, c.position, a.position)) << FIRST_EDGE + 2;
        return found;
    }
    if (has(wanted, 1u << CONTOUR) && !followsEdges) {
        found |= uint(crosses(contourField(instance, a), contourField(instance, b), contourField(instance, c))) << CONTOUR;
    }
    if (FAMILIES == 0 || SEARCH == QUEUE_CONTOURS || isFaceted) return found;

    Seen p = seenAt(instance, a), q = seenAt(instance, b), r = seenAt(instance, c);
    if (max(p.cosine, max(q.cosine, r.cosine)) < 0.0) return found;
    return found | findFamily(instance, SUGGESTIVE, p, q, r) | findFamily(instance, APPARENT_RIDGE, p, q, r)
        | findFamily(instance, SUGGESTIVE_HIGHLIGHT, p, q, r) | findFamily(instance, PRINCIPAL_HIGHLIGHT, p, q, r)
        | findFamily(instance, DEMARCATING, p, q, r);
}
