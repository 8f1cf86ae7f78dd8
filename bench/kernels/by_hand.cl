/* Six of the whole programs, each as one kernel for a GPU and for the catalog's sizes. */
#pragma OPENCL FP_CONTRACT OFF

static float plus(float a, float b) {
    return a + b;
}

/* Folds one value from each of a group's 256 items, and gives all of them the result. */
#define FOLD_GROUP(value, fold)                                                                    \
    {                                                                                              \
        const int item = get_local_id(0);                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        shared[item] = value;                                                                      \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        if (item < 16) {                                                                           \
            for (int k = 16; k < 256; k += 16) value = fold(value, shared[item + k]);              \
            shared[item] = value;                                                                  \
        }                                                                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        value = shared[0];                                                                         \
        for (int k = 1; k < 16; k++) value = fold(value, shared[k]);                               \
    }
#define FOLD_LANES(v, fold) fold(fold((v).x, (v).y), fold((v).z, (v).w))

kernel void softmax(global const float4 *in, global float4 *out) {
    local float shared[256];
    const int first = get_group_id(0) * 1024 + get_local_id(0);
    float4 row[4], tops = -INFINITY, sums = 0;
    for (int k = 0; k < 4; k++) tops = fmax(tops, row[k] = in[first + 256 * k]);
    float top = FOLD_LANES(tops, fmax);
    FOLD_GROUP(top, fmax)
    for (int k = 0; k < 4; k++) sums += row[k] = exp(row[k] - top);
    float sum = FOLD_LANES(sums, plus);
    FOLD_GROUP(sum, plus)
    for (int k = 0; k < 4; k++) out[first + 256 * k] = row[k] / sum;
}

kernel void nbody(global const float4 *position, global const float4 *mass, global float *out,
                  int n) {
    local float shared[256];
    const int body = get_group_id(0);
    float own[3];
    float4 force[3] = {0, 0, 0}, d[3];
    for (int k = 0; k < 3; k++) own[k] = ((global const float *)position)[k * n + body];
    for (int j = get_local_id(0); j < n / 4; j += 256) {
        for (int k = 0; k < 3; k++) d[k] = position[k * (n / 4) + j] - own[k];
        const float4 r = rsqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01f);
        for (int k = 0; k < 3; k++) force[k] += d[k] * (r * r * r * mass[j]);
    }
#pragma unroll
    for (int k = 0; k < 3; k++) {
        float total = FOLD_LANES(force[k], plus);
        FOLD_GROUP(total, plus)
        if (get_local_id(0) == 0) out[k * n + body] = total;
    }
}

kernel void nearest(global const float4 *points, global const float4 *restrict centres,
                    global float *out) {
    const int point = get_global_id(0);
    float4 own[4];
    float least = INFINITY;
    for (int k = 0; k < 4; k++) own[k] = points[4 * point + k];
    for (int centre = 0; centre < 256; centre++) {
        float distance = 0;
        for (int k = 0; k < 4; k++) {
            const float4 d = own[k] - centres[4 * centre + k], square = d * d;
            distance += FOLD_LANES(square, plus);
        }
        least = fmin(least, distance);
    }
    out[point] = least;
}

kernel void jacobi(global const float4 *restrict in, global float4 *restrict out) {
    const int x = get_global_id(0), y = get_global_id(1), at = 1024 * y + x;
    const float4 centre = in[at];
    float4 next = centre;
    if (y > 0 && y < 4095) {
        const float4 west = (float4)(in[at - 1].w, centre.xyz),
                     east = (float4)(centre.yzw, in[at + 1].x);
        next += 0.2f * (in[at - 1024] + in[at + 1024] + west + east - 4 * centre);
        if (x == 0) next.x = centre.x;
        if (x == 1023) next.w = centre.w;
    }
    out[at] = next;
}

/* An item makes ten rows of one column, and reads each of their inputs once. */
kernel void blur(global const float *restrict in, global float *restrict out) {
    const int x = get_global_id(0), top = 10 * get_global_id(1);
    if (x >= 4090) return;
    float sums[10] = {0};
#pragma unroll
    for (int tap = 0; tap < 16 * 7; tap++) {
        const int y = tap / 7, j = tap % 7;
        const float value = in[(top + y) * 4096 + x + j];
#pragma unroll
        for (int k = 0; k < 10; k++)
            if (k <= y && y < k + 7) sums[k] += value * (1.0f / (1 + y - k + j));
    }
    for (int k = 0; k < 10; k++) out[(top + k) * 4090 + x] = sums[k];
}

kernel void lookup(global const float4 *rows, global const long *ids, global float4 *out) {
    const int bag = get_global_id(0) / 16, column = get_global_id(0) % 16;
    float4 sum = 0;
    for (int k = 0; k < 8; k++) sum += rows[16 * ids[8 * bag + k] + column];
    out[get_global_id(0)] = sum;
}
