// Reads a buffer in texels of four words.

// The generated headers then define a fetcher for each struct.
#define HAS_TEXELS

#ifdef BY_ADDRESS
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(buffer_reference, buffer_reference_align = 16) readonly buffer TexelBlock { uvec4 texels[]; };

// A texel buffer may be limited to 65,536 texels. On such a device it has only one, which holds the
// address of the real buffer and the index of its last texel.
uvec4 texelAt(usamplerBuffer texels, uint index) {
    uvec4 place = texelFetch(texels, 0);
    return TexelBlock(place.xy).texels[min(index, place.z)];
}
#else
uvec4 texelAt(usamplerBuffer texels, uint index) { return texelFetch(texels, int(index)); }
#endif
