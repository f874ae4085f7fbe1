// The segments of the lines that `findLines` found on a face.
#include "emit.glsl"
#include "find.glsl"

// Pixels by which a smooth contour may lie inside the edge that it crosses.
const float CONTOUR_INSET = 0.3;
// A long edge that runs along the contour would lift it too far.
const float MOST_LIFT = 1.2;

// The line's point on an edge. Taken from the lower vertex, it is the same for both faces.
vec4 pointOnEdge(Instance instance, uint kind, Vertex a, Field f, Vertex b, Field g) {
    float t = a.index < b.index ? crossing(f, g) : 1.0 - crossing(g, f);
    vec3 point = mix(a.position, b.position, t);
    if (kind != CONTOUR) {
        float paint = mix(paintOf(instance, a.index), paintOf(instance, b.index), t);
        float saliency = mix(saliencyOf(instance, a.index), saliencyOf(instance, b.index), t);
        return vec4(point, importanceOfTurn(mix(f.turn, g.turn, t), saliency) * paint * instance.shape_weight);
    }
    // Among large triangles the smooth contour strays from the outline: lift it to the edge's outer end.
    vec3 normal = unitOrZero(mix(a.normal, b.normal, t));
    float height = max(dot(normal, a.position - point), dot(normal, b.position - point));
    float pixel = toClip(instance, point).w / instance.scale;
    return vec4(point + normal * clamp(height - CONTOUR_INSET * pixel, 0.0, MOST_LIFT * pixel), 1.0);
}

// False where the zero is a trough of the field's strength and not a crest.
bool isolinePiece(Instance instance, uint kind, Vertex a, Vertex b, Vertex c, inout Piece piece) {
    Field f = contourField(instance, a), g = contourField(instance, b), h = contourField(instance, c);
    if (FAMILIES != 0 && kind != CONTOUR) {
        f = fieldOf(kind, seenAt(instance, a));
        g = fieldOf(kind, seenAt(instance, b));
        h = fieldOf(kind, seenAt(instance, c));
        piece.normal = unitOrZero(cross(b.position - a.position, c.position - a.position));
    }
    // Turn the face until `a` is the corner between the two crossed edges.
    bool skipsAB = !isCrossed(f, g), skipsCA = !isCrossed(h, f);
    Vertex vertex = a;
    Field field = f;
    if (skipsAB) {
        a = c, c = b, b = vertex, f = h, h = g, g = field;
    } else if (skipsCA) {
        a = b, b = c, c = vertex, f = g, g = h, h = field;
    }
    if (has(FAMILIES, 1u << APPARENT_RIDGE) && kind == APPARENT_RIDGE) {
        vec2 rises = vec2(alignedValue(f, g), alignedValue(f, h)) - f.value;
        vec3 ab = b.position - a.position, ac = c.position - a.position;
        float steepness = instance.sigma * length(ab * rises.y - ac * rises.x) / length(cross(ab, ac));
        float most = PEAK_WORTH * (APPARENT_SHARE * steepness - PEAK_NOISE * f.turn);
        f.turn = min(f.turn, most), g.turn = min(g.turn, most), h.turn = min(h.turn, most);
    }
    piece.start = pointOnEdge(instance, kind, a, f, b, g);
    piece.end = pointOnEdge(instance, kind, a, f, c, h);
    piece.keys.x = hash(hash(kind, min(a.index, b.index)), max(a.index, b.index));
    piece.keys.y = hash(hash(kind, min(a.index, c.index)), max(a.index, c.index));
    piece.flags = kind == CONTOUR ? CONTOUR | LINE_OCCLUDES : kind;

    vec3 along = unitOrZero(piece.end.xyz - piece.start.xyz), toLine = piece.start.xyz - a.position;
    return f.value * dot(toLine - along * dot(toLine, along), f.direction) >= 0.0;
}

// `line` is one of the bits that `findLines` returned.
void extractLine(uint instanceIndex, uint face, uint line) {
    Instance instance = instanceAt(instanceIndex);
    uvec4 corners = faceOf(instance, face);
    uint edge = max(line, FIRST_EDGE) - FIRST_EDGE;
    corners.xyz = edge == 0 ? corners.xyz : edge == 1 ? corners.yzx : corners.zxy;
    Vertex a = vertexOf(instance, corners.x), b = vertexOf(instance, corners.y), c = vertexOf(instance, corners.z);

    Piece piece = Piece(vec4(0), vec4(0), uvec2(0), vec3(0), face, 0, FIRST_VIEW_CURVE, 0.0);
    if (line >= FIRST_EDGE) {
        bool isHard = has(corners.w, FACE_FACETED) || frame.flat_contours != 0;
        piece.start = vec4(a.position, 1.0);
        piece.end = vec4(b.position, 1.0);
        piece.keys = uvec2(keyOfPoint(0, a.position), keyOfPoint(0, b.position));
        piece.flags = CONTOUR | LINE_OCCLUDES | LINE_EXACT | (isHard ? LINE_HARD : 0);
    } else if (!isolinePiece(instance, line, a, b, c, piece)) {
        return;
    }
    emit(instanceIndex, instance, piece);
}
