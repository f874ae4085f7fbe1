// The segments of the cached lines: creases, borders, ridges, valleys and the rest.
#include "emit.glsl"

layout(local_size_x = GROUP) in;
layout(binding = BIND_LINE_POINTS) uniform usamplerBuffer linePoints;
layout(binding = BIND_POLYLINES) uniform usamplerBuffer polylines;

// A line with less than this share of the length that it needs would be too faint to be drawn.
const float LENGTH_TO_SHOW = 1.25;

void emitSegment(Batch batch, Instance instance, uint index) {
    LinePoint from = fetchLinePoint(linePoints, index), to = fetchLinePoint(linePoints, index + 1);
    if (to.polyline != from.polyline) return;
    Polyline polyline = fetchPolyline(polylines, batch.first_polyline + from.polyline);
    vec4 start = vec4(from.position, from.importance), end = vec4(to.position, to.importance);

    vec3 toEye = towardsEye(instance, start.xyz);
    vec3 left = unpackNormal(from.normals.x), right = unpackNormal(from.normals.y);
    vec2 facing = vec2(dot(left, toEye), dot(right, toEye));
    bool isFold = has(polyline.kinds, 1u << CREASE) && (facing.x > EDGE_ON) != (facing.y > EDGE_ON);
    // A solid's crease is hidden if both its faces are turned away, and hides nothing if neither is.
    // Depth alone would say so only by turns, where it runs a pixel from a fold.
    bool isOnSolid = has(polyline.kinds, 1u << CREASE) && has(instance.flags, INSTANCE_IS_SOLID);
    if (isOnSolid && max(facing.x, facing.y) < -EDGE_ON) return;
    uint kinds = polyline.kinds & frame.kinds;
    if (kinds == 0 && !(isFold && has(frame.kinds, 1u << CONTOUR))) return;
    uint kind = kinds == 0 ? CONTOUR : findLSB(kinds);

    Piece piece;
    piece.face = from.edge == NONE ? NONE : from.edge / 3;
    float weight = batch.weight * (isCurvatureLine(kind) ? paintOfFace(instance, piece.face) : 1.0);
    piece.start = vec4(start.xyz, start.w * weight);
    piece.end = vec4(end.xyz, end.w * weight);
    piece.curve = batch.first_curve + from.polyline;
    // A level of smoothing that is fading out yields to the next.
    piece.curveLength = polyline.length_ * batch.weight * batch.weight;
    piece.keys = uvec2(keyOfPoint(piece.curve, start.xyz), keyOfPoint(piece.curve, end.xyz));
    piece.flags = kind;
    if (!isCurvatureLine(kind)) piece.flags |= LINE_HARD | LINE_OCCLUDES | (kind == WIRE ? 0 : LINE_EXACT);
    if (isOnSolid && min(facing.x, facing.y) > EDGE_ON) piece.flags &= ~LINE_OCCLUDES;
    // The side that is seen most squarely; from behind, where neither faces the eye.
    bool seenFromBehind = max(facing.x, facing.y) <= EDGE_ON;
    piece.normal = kind == WIRE ? vec3(0) : (facing.x > facing.y) != seenFromBehind ? left : right;
    if (isCurvatureLine(kind)) {
        // Seen obliquely, a rounded edge is narrower on the page, and so looks sharper.
        float shortening = length(cross(unitOrZero(end.xyz - start.xyz), toEye)) / max(abs(facing.x), 1e-6);
        shortening = kind == RIDGE ? clamp(shortening, 1.0, MOST_FORESHORTENING) : 1.0;
        piece.start.w = strengthened(piece.start.w, shortening);
        piece.end.w = strengthened(piece.end.w, shortening);
        if (weighted(max(piece.start.w, piece.end.w), kind, instance) < LEAST_USEFUL * frame.threshold) return;
        // Most are too short to be kept even at their sharpest, and seen squarely.
        float peak = weighted(strengthened(batch.peak * weight, shortening), kind, instance);
        float pixels = polyline.length_ * instance.scale / max(toClip(instance, start.xyz).w, 1e-9);
        if (frame.eliminate != 0 && pixels < LENGTH_TO_SHOW * neededOfCurvature(peak)) return;
    }
    emit(batch.instance, instance, piece);
}

void main() {
    uint batchIndex = ITEM_INDEX / BATCH_POINTS, rank = ITEM_INDEX % BATCH_POINTS;
    if (batchIndex >= frame.batches) return;
    Batch batch = batchAt(batchIndex);
    if (rank + 1 < batch.point_count) emitSegment(batch, instanceAt(batch.instance), batch.first_point + rank);
}
