/* A kernel for each kind of range and argument. */
typedef struct {
    float4 position;
    float mass;
    int tag;
} Body;

kernel void tile(float a, global float *y) {
    y[(get_global_id(1) - 1) * 8 + get_global_id(0) - 1] += a;
}

kernel void mirror(global float *y, local float *held) {
    size_t i = get_local_id(0);
    held[i] = y[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = held[get_local_size(0) - 1 - i];
}

kernel void weigh(Body body, global float *y) {
    y[get_global_id(0)] += body.position.y * body.mass + body.tag;
}

kernel void spin(int steps, global float *y) {
    float value = y[get_global_id(0)];
    for (int i = 0; i < steps; i++) value = fma(value, 0.9999f, 0.0001f);
    y[get_global_id(0)] = value;
}

#ifdef __IMAGE_SUPPORT__
kernel void look_up(read_only image2d_t image, sampler_t sampler, global float4 *y) {
    int i = get_global_id(0);
    y[i] = read_imagef(image, sampler, (int2)(i % 4, i / 4));
}
#endif
