// Lays a premultiplied picture on white paper, with its channels in the window's order.
#include <present>

layout(local_size_x = PRESENT_GROUP) in;
layout(push_constant) uniform Push { Presentation presentation; };
layout(binding = 0) readonly buffer Picture { uint picture[]; };
layout(binding = 1) writeonly buffer Screen { uint screen[]; };

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (pixel.x >= presentation.size.x) return;
    uint index = pixel.y * presentation.size.x + pixel.x;
    vec4 color = unpackUnorm4x8(picture[index]);
    color += 1.0 - color.a;
    screen[index] = packUnorm4x8(presentation.is_bgra != 0 ? color.bgra : color);
}
