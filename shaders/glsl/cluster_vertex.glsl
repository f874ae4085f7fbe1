// For drawing the visible clusters with the values of each face, which indices could not give. Each
// cluster is an instance of the draw.
#define READ_ONLY
#include "mesh.glsl"
#include "slice.glsl"

struct Corner {
    uvec4 cluster;
    uint face;
    // Every cluster is drawn as if full: the rest of its triangles are to be dropped.
    bool isSpare;
    uvec4 corners;
    Vertex vertex;
};

Corner cornerOf() {
    uint index = sliced(gl_InstanceIndex);
    uvec4 cluster = index < queues[QUEUE_DEPTH].count ? visibleClusterOf(QUEUE_DEPTH, index) : uvec4(0);
    uint rank = gl_VertexIndex / 3;
    bool isSpare = rank >= cluster.z;
    uint face = cluster.y + (isSpare ? 0 : rank);
    uvec4 corners = faceOf(instanceAt(cluster.x), face);
    uint vertex = corners[isSpare ? 0 : gl_VertexIndex % 3];
    return Corner(cluster, face, isSpare, corners, vertexOf(instanceAt(cluster.x), vertex));
}
