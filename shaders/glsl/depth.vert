// Depth by the rasteriser. Each cluster is an indexed draw, whose first instance is its part's.
#define READ_ONLY
#include "mesh.glsl"

void main() {
    Instance instance = instanceAt(gl_InstanceIndex);
    gl_Position = toViewport(toClip(instance, vertexOf(instance, gl_VertexIndex).position));
}
