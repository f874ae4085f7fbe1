// Depth by the rasteriser.
#include "cluster_vertex.glsl"

void main() {
    Corner corner = cornerOf(0);
    gl_Position = toViewport(toClip(instances[corner.cluster.x], corner.vertex.position));
}
