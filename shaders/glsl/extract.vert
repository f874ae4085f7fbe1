// Names a face for extract.geom: a point for each face of each cluster to be searched.
#define READ_ONLY
#include "fields.glsl"
#include "slice.glsl"

// Instance, face and the kinds to look for.
layout(location = 0) flat out uvec3 job;

void main() {
    uint index = sliced(gl_InstanceIndex);
    uvec4 cluster = index < queues[SEARCH].count ? visibleClusterOf(SEARCH, index) : uvec4(0);
    job = uvec3(cluster.x, cluster.y + gl_VertexIndex, gl_VertexIndex < cluster.z ? cluster.w : 0);
    gl_PointSize = 1.0;
}
