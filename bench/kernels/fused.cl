/* The array workloads fused by hand. Lengths are multiples of the vector width. */
#ifdef GPU
typedef float4 floats;
#define TOTAL(v) dot(v, (float4)(1))
#define FIRST(n) get_global_id(0)
#define END(n) (n)
#define STRIDE get_global_size(0)
#else
/* A CPU thread is fastest on one long run of memory. */
typedef float16 floats;
#define TOTAL(v) dot(v.lo.lo + v.lo.hi + v.hi.lo + v.hi.hi, (float4)(1))
#define FIRST(n) (get_global_id(0) * (n) / get_global_size(0))
#define END(n) ((get_global_id(0) + 1) * (n) / get_global_size(0))
#define STRIDE 1
#endif

#define OPERANDS global const floats *x, global const floats *y, global const floats *z

#define MAP(name, value)                                                                           \
    kernel void name(OPERANDS, global floats *out, float a) {                                      \
        size_t i = get_global_id(0);                                                               \
        out[i] = value;                                                                            \
    }

void store_group_sum(float value, local float *sums, global float *out) {
    size_t i = get_local_id(0);
    sums[i] = value;
    for (size_t rest = get_local_size(0) / 2; rest > 0; rest /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < rest) sums[i] += sums[i + rest];
    }
    if (i == 0) out[get_group_id(0)] = sums[0];
}

#define SUM(name, value)                                                                           \
    kernel void name(OPERANDS, global float *out, uint n) {                                        \
        local float sums[256];                                                                     \
        floats sum = 0;                                                                            \
        for (size_t i = FIRST(n), end = END(n); i < end; i += STRIDE) sum += value;                \
        store_group_sum(TOTAL(sum), sums, out);                                                    \
    }

MAP(fused_copy_kernel, x[i])
MAP(fused_axpy, (a * x[i] + y[i]))
MAP(fused_chain, sqrt(x[i] * x[i] + y[i] * y[i]) * exp(-z[i]) + a)
SUM(fused_sum, x[i])
SUM(fused_dot, x[i] * y[i])
SUM(fused_distance, (x[i] - y[i]) * (x[i] - y[i]))
