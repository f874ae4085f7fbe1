// For vertex shaders that draw the visible clusters, one instance of the draw for each.
#define READ_ONLY
#include "mesh.glsl"

struct Corner {
    uvec4 cluster;
    uint face;
    // Every cluster is drawn as if full: the rest of its triangles are to be dropped.
    bool isSpare;
    uvec4 corners;
    Vertex vertex;
};

Corner cornerOf() {
    uvec4 cluster = visibleClusterOf(QUEUE_DEPTH, gl_InstanceIndex);
    uint rank = gl_VertexIndex / 3;
    bool isSpare = rank >= cluster.z;
    uint face = cluster.y + (isSpare ? 0 : rank);
    uvec4 corners = faceOf(instanceAt(cluster.x), face);
    uint vertex = corners[isSpare ? 0 : gl_VertexIndex % 3];
    return Corner(cluster, face, isSpare, corners, vertexOf(instanceAt(cluster.x), vertex));
}
