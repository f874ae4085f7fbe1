// Depth by the rasteriser.
#include "cluster_vertex.glsl"

void main() {
    Corner corner = cornerOf();
    gl_Position = toViewport(toClip(instanceAt(corner.cluster.x), corner.vertex.position));
}
