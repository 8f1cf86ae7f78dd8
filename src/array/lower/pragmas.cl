/* Each step of an expression rounds to its type, as it would if it were not fused. */
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
/* One skeleton serves every type, so parts of it are pointless for some. The option -w will not
 * do: Oclgrind ignores it, and NVIDIA keeps it for the programs that follow. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif
