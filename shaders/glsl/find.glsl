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
    uint twin = texelFetch(twins, int(3 * (instance.first_face + face) + edge)).x;
    uvec4 corners = faceOf(instance, twin / 3);
    uint apex = twin % 3 == 0 ? corners.z : twin % 3 == 1 ? corners.x : corners.y;
    return !facesEye(instance, to, from, vertexOf(instance, apex).position);
}

bool crosses(Field a, Field b, Field c) {
    return int(crossing(a, b) >= 0.0) + int(crossing(b, c) >= 0.0) + int(crossing(c, a) >= 0.0) == 2;
}

// Those of `wanted` that cross the face.
uint findLines(Instance instance, uint face, uint wanted) {
    uvec4 corners = faceOf(instance, face);
    Vertex a = vertexOf(instance, corners.x), b = vertexOf(instance, corners.y), c = vertexOf(instance, corners.z);
    bool isFaceted = has(corners.w, FACE_FACETED);
    uint found = 0;
    if (has(wanted, 1u << CONTOUR)) {
        if (!isFaceted && frame.flat_contours == 0 && !has(instance.flags, INSTANCE_COARSE)) {
            found |= uint(crosses(contourField(instance, a), contourField(instance, b), contourField(instance, c))) << CONTOUR;
        } else if (facesEye(instance, a.position, b.position, c.position)) {
            found |= uint(isFacetedContour(instance, face, corners.w, 0, a.position, b.position)) << FIRST_EDGE;
            found |= uint(isFacetedContour(instance, face, corners.w, 1, b.position, c.position)) << FIRST_EDGE + 1;
            found |= uint(isFacetedContour(instance, face, corners.w, 2, c.position, a.position)) << FIRST_EDGE + 2;
        }
    }
    if (FAMILIES == 0 || !has(wanted, FAMILIES) || isFaceted) return found;

    Seen p = seenAt(instance, a), q = seenAt(instance, b), r = seenAt(instance, c);
    if (max(p.cosine, max(q.cosine, r.cosine)) < 0.0) return found;
    for (uint kind = SUGGESTIVE; kind <= PRINCIPAL_HIGHLIGHT; kind++) {
        if (!has(FAMILIES, 1u << kind)) continue;
        Field f = fieldOf(kind, p), g = fieldOf(kind, q), h = fieldOf(kind, r);
        float best = weighted(importanceOfTurn(max(f.turn, max(g.turn, h.turn)), 0.5), kind, instance);
        found |= uint(crosses(f, g, h) && best * exp2(2.0 * frame.painted) > HOPELESS * frame.threshold) << kind;
    }
    return found;
}
