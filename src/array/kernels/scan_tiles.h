/* Plans and launches the kernels that are built on scan_tiles.cl: scans and filters. */
#ifndef LCL_ARRAY_KERNELS_SCAN_TILES_H
#define LCL_ARRAY_KERNELS_SCAN_TILES_H

#include "array/run/launch.h"

struct lcl_tiles {
    struct lcl_launcher *launcher;
    size_t lines, length; /* of the input, which the caller sets */
    size_t sum_size;      /* of S in scan_combine.cl, if that is more than 8 bytes */
    size_t group, span, parts;
    bool chained;
    struct lcl_block *board; /* where groups leave totals */
};

extern const char lcl_scan_combine_cl[];

/* For scan_combine.cl: elements of the OpenCL C `type` are added, multiplied or given to
 * launcher->combiner. `neutral` has the 16 bytes of the one that changes nothing. */
void lcl_define_fold(struct lcl_launcher *launcher, const char *type, enum lcl_fold fold,
                     const uint64_t neutral[2]);

/* The same for a sum of integers. */
static inline void lcl_define_combining(struct lcl_launcher *launcher, const char *type,
                                        uint64_t zero) {
    lcl_define_fold(launcher, type, LCL_SUM, (uint64_t[]){zero, 0});
}

/* Divides the work and builds `skeleton`, for a launcher that has its inputs. `type` is that of the
 * output. Without `may_chain`, a line of several parts takes two passes on every device. */
void lcl_tiles_build(struct lcl_tiles *tiles, const char *skeleton, enum lcl_dtype type,
                     bool may_chain);

static inline bool lcl_tiles_need_two_passes(const struct lcl_tiles *tiles) {
    return tiles->parts > 1 && !tiles->chained;
}

/* The first of two passes has no `out`. */
void lcl_tiles_run(struct lcl_tiles *tiles, const char *kernel, struct lcl_block *out);

#endif
