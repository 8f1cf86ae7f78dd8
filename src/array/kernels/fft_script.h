/* A Fourier transform along one axis, and the kernels that VkFFT writes for it. */
#ifndef LCL_ARRAY_KERNELS_FFT_SCRIPT_H
#define LCL_ARRAY_KERNELS_FFT_SCRIPT_H

#include "base/common.h"

/* Of packed elements of shape {outer, length, inner}, along the middle axis, which is at least 2
 * long. A real one has an `inner` of 1, and length / 2 + 1 elements on its complex side. */
struct lcl_fft {
    size_t outer, length, inner;
    bool is_double, real, inverse;
    bool divides; /* an inverse, by the length */
    /* Two real rows may go as one complex row. They then share their rounding errors and NaNs. */
    bool pairs_rows;
};

/* VkFFT loops for ever on some lengths, unless groups may be this large, and have no more local
 * memory than this for each item. */
enum { LCL_FFT_LEAST_GROUP = 64, LCL_FFT_LOCAL_BYTES_PER_ITEM = 128 };

/* What the kernels may use. */
struct lcl_fft_limits {
    size_t group, local_bytes, max_allocation;
    bool gpu, nvidia;
};

/* The buffers are numbered: the data, two temporaries, and then the tables. */
enum { LCL_FFT_INPUT, LCL_FFT_OUTPUT, LCL_FFT_SPARE, LCL_FFT_SPECTRUM, LCL_FFT_FIRST_TABLE };
enum { LCL_FFT_MAX_BUFFERS = 24, LCL_FFT_MAX_PASSES = 16 };

/* One launch. Its arguments are the buffers, of which it writes only the second. */
struct lcl_fft_pass {
    const char *kernel;
    size_t items[3], group[3];
    unsigned buffers[6], buffer_count;
    /* If not 0, the last argument is two offsets of this size, for the first two buffers. The
     * first counts elements of `unit` bytes, or without a unit must be 0, like the second. */
    size_t offset_size, unit;
};

struct lcl_fft_passes {
    struct lcl_fft_pass items[LCL_FFT_MAX_PASSES];
    unsigned first, count;             /* those before the first run once, to fill tables */
    size_t bytes[LCL_FFT_MAX_BUFFERS]; /* of temporaries and tables */
};

struct lcl_fft_script {
    struct lcl_fft_passes passes;
    const char *sources[LCL_FFT_MAX_PASSES];
    const void *contents[LCL_FFT_MAX_BUFFERS]; /* of the tables that no pass fills */
};

/* Calls no driver. The script lasts as scratch memory does. It has no passes if the transform is
 * real and can be done only as a complex one. */
struct lcl_fft_script *lcl_fft_script(lua_State *L, const struct lcl_fft *fft,
                                      const struct lcl_fft_limits *limits);

#endif
