/* Inputs are a hash of their position, so that every library computes on the same values. */
uint mix_bits(uint seed) {
    uint h = (uint)get_global_id(0) + seed * 0x9E3779B9u;
    h = (h ^ (h >> 16)) * 0x85EBCA6Bu;
    h = (h ^ (h >> 13)) * 0xC2B2AE35u;
    return h ^ (h >> 16);
}

kernel void noise_uint(uint seed, global uint *out) {
    out[get_global_id(0)] = mix_bits(seed);
}

kernel void noise_float(uint seed, global float *out) {
    out[get_global_id(0)] = (mix_bits(seed) >> 8) * 0x1p-24f;
}
