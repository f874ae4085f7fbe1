// The segments of the cached lines: creases, borders, ridges, valleys and the rest.
#include "emit.glsl"

layout(local_size_x = GROUP) in;
layout(binding = BIND_LINE_POINTS) uniform usamplerBuffer linePoints;
layout(binding = BIND_POLYLINES) uniform usamplerBuffer polylines;

void emitSegment(Batch batch, Instance instance, uint index) {
    vec4 start = uintBitsToFloat(texelFetch(linePoints, int(2 * index)));
    // Two normals, the half-edge and the polyline.
    uvec4 surface = texelFetch(linePoints, int(2 * index + 1));
    uint line = batch.first_polyline + surface.w;
    uvec4 polyline = texelFetch(polylines, int(line));
    if (texelFetch(linePoints, int(2 * index + 3)).w != surface.w) return;
    vec4 end = uintBitsToFloat(texelFetch(linePoints, int(2 * index + 2)));

    vec3 toEye = towardsEye(instance, start.xyz);
    vec3 left = unpackNormal(surface.x), right = unpackNormal(surface.y);
    vec2 facing = vec2(dot(left, toEye), dot(right, toEye));
    bool isFold = has(polyline.z, 1u << CREASE) && (facing.x > EDGE_ON) != (facing.y > EDGE_ON);
    // A solid's crease is hidden if both its faces are turned away, and hides nothing if neither is.
    // Depth alone would say so only by turns, where it runs a pixel from a fold.
    bool isOnSolid = has(polyline.z, 1u << CREASE) && has(instance.flags, INSTANCE_IS_SOLID);
    if (isOnSolid && max(facing.x, facing.y) < -EDGE_ON) return;
    uint kinds = polyline.z & frame.kinds;
    if (kinds == 0 && !(isFold && has(frame.kinds, 1u << CONTOUR))) return;
    uint kind = kinds == 0 ? CONTOUR : findLSB(kinds);

    Piece piece;
    piece.face = surface.z == NONE ? NONE : surface.z / 3;
    float weight = batch.weight;
    // A reduced mesh has no colours, and other faces than its part's lines name.
    if (isPainted(instance) && piece.face != NONE) weight *= paintOf(instance, faceOf(instance, piece.face).x);
    piece.start = vec4(start.xyz, start.w * weight);
    piece.end = vec4(end.xyz, end.w * weight);
    piece.line = hash(hash(batch.instance, polyline.w), polyline.x) | 1;
    piece.lineLength = uintBitsToFloat(polyline.w);
    piece.keys = uvec2(keyOfPoint(piece.line, start.xyz), keyOfPoint(piece.line, end.xyz));
    piece.flags = kind;
    if (!isCurvatureLine(kind)) piece.flags |= LINE_HARD | LINE_OCCLUDES | (kind == WIRE ? 0 : LINE_EXACT);
    if (isOnSolid && min(facing.x, facing.y) > EDGE_ON) piece.flags &= ~LINE_OCCLUDES;
    // The side that is seen most squarely; from behind, where neither faces the eye.
    bool seenFromBehind = max(facing.x, facing.y) <= EDGE_ON;
    piece.normal = kind == WIRE ? vec3(0) : (facing.x > facing.y) != seenFromBehind ? left : right;
    if (isCurvatureLine(kind) && weighted(max(piece.start.w, piece.end.w), kind, instance) < HOPELESS * frame.threshold) return;
    emit(batch.instance, instance, piece);
}

void main() {
    uint batchIndex = ITEM_INDEX / BATCH_POINTS, rank = ITEM_INDEX % BATCH_POINTS;
    if (batchIndex >= frame.batches) return;
    Batch batch = batchAt(batchIndex);
    if (rank + 1 < batch.point_count) emitSegment(batch, instanceAt(batch.instance), batch.first_point + rank);
}
