// What earlier passes wrote, read as texels: lavapipe fetches eight of them at once, but loads from a
// storage buffer word by word and thread by thread.
#include "texels.glsl"
#include <passes>

layout(binding = BIND_INSTANCES + AS_TEXELS) uniform usamplerBuffer instanceTexels;
layout(binding = BIND_BATCHES + AS_TEXELS) uniform usamplerBuffer batchTexels;
layout(binding = BIND_VISIBLE_CLUSTERS + AS_TEXELS) uniform usamplerBuffer visibleTexels;
layout(binding = BIND_BANDS + AS_TEXELS) uniform usamplerBuffer bandTexels;
layout(binding = BIND_CANDIDATES + AS_TEXELS) uniform usamplerBuffer candidateTexels;
layout(binding = BIND_SEGMENTS + AS_TEXELS) uniform usamplerBuffer segmentTexels;
layout(binding = BIND_RUNS + AS_TEXELS) uniform usamplerBuffer runTexels;
layout(binding = BIND_CURVES + AS_TEXELS) uniform usamplerBuffer curveTexels;
layout(binding = BIND_SAMPLES + AS_TEXELS) uniform usamplerBuffer sampleTexels;
layout(binding = BIND_DEPTH + AS_TEXELS) uniform usamplerBuffer depthTexels;
layout(binding = BIND_BUCKETS + AS_TEXELS) uniform usamplerBuffer bucketTexels;
layout(binding = BIND_CANDIDATE_SAMPLES + AS_TEXELS) uniform usamplerBuffer candidateSampleTexels;
layout(binding = BIND_VALUES + AS_TEXELS) uniform usamplerBuffer valueTexels;
layout(binding = BIND_DENSITY + AS_TEXELS) uniform usamplerBuffer densityTexels;
layout(binding = BIND_IMPORTANCE + AS_TEXELS) uniform usamplerBuffer claimTexels;

uint pick(uvec2 two, uint index) { return mix(two.x, two.y, (index & 1) != 0); }

uint pick(uvec4 four, uint index) { return pick(mix(four.xy, four.zw, bvec2((index & 2) != 0)), index); }

uint wordAt(usamplerBuffer texels, uint index) { return pick(texelAt(texels, index / 4), index); }

Instance instanceAt(uint index) { return fetchInstance(instanceTexels, index); }
Batch batchAt(uint index) { return fetchBatch(batchTexels, index); }
uvec4 visibleAt(uint index) { return texelAt(visibleTexels, index); }
uvec4 bandAt(uint index) { return texelAt(bandTexels, index); }
uvec4 candidateAt(uint index) { return texelAt(candidateTexels, index); }
Segment segmentAt(uint index) { return fetchSegment(segmentTexels, index); }
uvec4 runAt(uint index) { return texelAt(runTexels, index); }
Curve curveAt(uint index) { return fetchCurve(curveTexels, index); }
Sample sampleAt(uint index) { return fetchSample(sampleTexels, index); }
float depthAt(uint index) { return uintBitsToFloat(wordAt(depthTexels, index)); }
uint bucketAt(uint index) { return wordAt(bucketTexels, index); }
uint candidateSampleAt(uint index) { return wordAt(candidateSampleTexels, index); }
float valueAt(uint index) { return uintBitsToFloat(wordAt(valueTexels, index)); }
uint densityCountAt(uint index) { return wordAt(densityTexels, index); }
uvec4 claimsAt(uint index) { return texelAt(claimTexels, index); }
