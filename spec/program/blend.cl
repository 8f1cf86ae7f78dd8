/* The source of blend.spv, which was made by:
 *   clang -cl-std=CL1.2 -target spir64 -O1 -fno-discard-value-names -emit-llvm -c blend.cl
 *   llvm-spirv blend.bc */

typedef struct {
    char tag;
    float2 weights[2];
} Setting;

kernel void blend(global const uint *in, global float4 *out, local int *scratch, char small,
                  uint large, Setting setting, constant short *table) {
    *scratch = in[0] + table[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = (float4)(*scratch, small, large, setting.tag + setting.weights[1].y);
}

kernel void sample(read_only image2d_t from, sampler_t how, global float4 *out) {
    *out = read_imagef(from, how, (int2)(0));
}
