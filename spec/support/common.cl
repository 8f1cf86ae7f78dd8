/* Kernels that many specs launch. Those with a count loop in one work-item, since PoCL compiles a
 * kernel again for each group size. */

kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}

kernel void add(global int *x, int n, int amount) {
    for (int i = 0; i < n; i++) x[i] += amount;
}

kernel void blend(global const int *x, global int *y, int n) {
    for (int i = 0; i < n; i++) y[i] = (y[i] * 3 + x[i]) & 0xffff;
}

kernel void total(global const int *x, constant int *y, int n, global int *sum) {
    *sum = 0;
    for (int i = 0; i < n; i++) *sum += x[i] + y[i];
}

/* Stores `value` late, so that a command that wrongly overtakes this one sees the old contents. */
kernel void slow_store(global volatile int *x, int rounds, int value) {
    int old = x[0];
    for (int i = 0; i < rounds; i++) x[0] = old;
    x[0] = value;
}
