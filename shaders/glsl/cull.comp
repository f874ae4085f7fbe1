// Sorts placed clusters into those that may hide something and those that may hold a line.
#include "mesh.glsl"

layout(local_size_x = GROUP) in;
layout(binding = BIND_VISIBLE_CLUSTERS) writeonly buffer VisibleBlock { uvec4 visibleClusters[]; };
// A VkDrawIndexedIndirectCommand for each placed cluster, if the rasteriser is to draw depth.
layout(binding = BIND_DRAWS) writeonly buffer DrawBlock { uint draws[][DRAW_WORDS]; };
// For each placed cluster, whether it is well hidden, if the host has drawn depth.
layout(binding = BIND_HIDDEN + AS_TEXELS) uniform usamplerBuffer hiddenTexels;
layout(push_constant) uniform RouteBlock { uint hasDraws, hasHidden; };

// The sine of how far a smoothed normal may lie outside its cluster's cone.
const float SMOOTHED_SLACK = 0.1;

bool isOffPage(Instance instance, vec4 sphere) {
    mat4 rows = transpose(instance.to_clip);
    vec2 size = vec2(frame.size);
    vec4 sides[5] = {rows[0], rows[1], size.x * rows[3] - rows[0], size.y * rows[3] - rows[1], rows[3] - rows[2]};
    bool off = false;
    for (int k = 0; k < 5; k++) {
        off = off || dot(sides[k], vec4(sphere.xyz, 1)) < -sphere.w * length(sides[k].xyz);
    }
    return off;
}

void enqueue(uint queue, uvec4 entry) { visibleClusters[queue * frame.placements + append(queue, 1, 1, NONE)] = entry; }

// The instance and the cluster that the placements number `index`.
uvec2 placementOf(uint index) {
    uint found = 0;
    for (uint step = 1u << findMSB(frame.instances); step != 0; step /= 2) {
        uint later = min(found + step, frame.instances - 1);
        found = instanceAt(later).first_placement <= index ? later : found;
    }
    return uvec2(found, instanceAt(found).first_cluster + index - instanceAt(found).first_placement);
}

void main() {
    if (ITEM_INDEX >= frame.placements) return;
    uvec2 placement = placementOf(ITEM_INDEX);
    Instance instance = instanceAt(placement.x);
    Cluster bounds = fetchCluster(clusters, placement.y);
    vec4 sphere = vec4(bounds.centre, bounds.radius), cone = vec4(bounds.axis, bounds.cos_spread);
    if (hasDraws != 0) draws[ITEM_INDEX] = uint[](3 * bounds.face_count, 0, 3 * (instance.first_face + bounds.first_face), 0, placement.x);
    if (isOffPage(instance, sphere) || hasHidden != 0 && wordAt(hiddenTexels, ITEM_INDEX) != 0) return;
    uvec3 cluster = uvec3(bounds.first_face, bounds.face_count, bounds.flags);

    // n·v lies in `facing` ± `spread`, times the distance, for every normal and point.
    vec3 toEye = instance.eye.xyz - sphere.xyz * instance.eye.w;
    float distance = length(toEye);
    float facing = dot(cone.xyz, toEye);
    float sideways = sqrt(max(distance * distance - facing * facing, 0.0));
    float sinSpread = sqrt(max(1.0 - cone.w * cone.w, 0.0));
    float margin = cone.w <= 0.0 ? -1.0 : abs(facing) * cone.w - sideways * sinSpread - sphere.w * instance.eye.w;
    bool oneWay = margin > 1e-3 * distance;
    bool away = oneWay && facing < 0.0;

    bool isHiddenBack = away && has(cluster.z, CLUSTER_CLOSED) && has(instance.flags, INSTANCE_HIDES_BACKS);
    if (!isHiddenBack && !has(instance.flags, INSTANCE_HIDES_NOTHING)) {
        enqueue(QUEUE_DEPTH, uvec4(placement.x, cluster));
        if (hasDraws != 0) draws[ITEM_INDEX][1] = 1;
    }
    uint contour = oneWay ? 0 : frame.kinds & 1u << CONTOUR;
    bool followsEdges = has(instance.flags, INSTANCE_FOLLOWS_EDGES), hasSmooth = has(cluster.z, CLUSTER_HAS_SMOOTH);
    bool isCurved = hasSmooth && has(instance.flags, INSTANCE_HAS_SHAPE) && has(frame.kinds, VIEW_CURVATURE_KINDS)
        && !(away && margin > SMOOTHED_SLACK * distance);
    uvec4 entry = uvec4(placement.x, cluster.xy, contour | frame.kinds & VIEW_CURVATURE_KINDS);
    if (contour != 0 && (followsEdges || has(cluster.z, CLUSTER_HAS_FACETED))) enqueue(QUEUE_EDGES, entry);
    if (isCurved || contour != 0 && hasSmooth && !followsEdges) enqueue(isCurved ? QUEUE_CURVED : QUEUE_CONTOURS, entry);
}
