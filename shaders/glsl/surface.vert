// The surface under the ink: shaded, in its own colours, or coloured by saliency or curvature.
#include "cluster_vertex.glsl"
#include "heat.glsl"
#include "jet.glsl"

layout(binding = BIND_MATERIALS) uniform usamplerBuffer materials;
layout(location = 0) out vec3 color;

void main() {
    Corner corner = cornerOf();
    Instance instance = instanceAt(corner.cluster.x);
    Vertex vertex = corner.vertex;
    gl_Position = toViewport(toClip(instance, vertex.position));

    float light = abs(dot(normalize(vertex.normal), towardsEye(instance, vertex.position)));
    bool hasShape = has(instance.flags, INSTANCE_HAS_SHAPE);
    if (frame.show == SHOW_SHADED) {
        color = vec3(mix(0.55, 0.98, light));
    } else if (frame.show == SHOW_COLOR) {
        // Washed with white, so that ink shows on the darkest material.
        vec3 own = uintBitsToFloat(texelAt(materials, instance.first_material + (corner.corners.w >> 16)).rgb);
        color = mix(own, vec3(1), 0.35);
    } else if (frame.show == SHOW_SALIENCY) {
        color = heat(hasShape ? saliencyOf(instance, vertex.index) : 0.0) * mix(0.7, 1.0, light);
    } else {
        float turn = hasShape ? 2.0 * length(jetOf(instance, vertex.index).second.yz) : 0.0;
        color = heat(turn / (turn + MIDDLE_TURN)) * mix(0.7, 1.0, light);
    }
}
