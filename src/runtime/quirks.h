/* How drivers differ from OpenCL's rules. quirks.c says which driver has which, and no other code
 * knows a driver by name. */
#ifndef LCL_RUNTIME_QUIRKS_H
#define LCL_RUNTIME_QUIRKS_H

#include "base/names.h"

enum lcl_quirk {
    /* Unless it is asked for again in the link, where others refuse that. */
    LCL_LINK_DROPS_ARGUMENT_INFO = 1 << 0,
    /* Each unit gets the least SPIR-V version that it needs, and they must agree. */
    LCL_LINK_NEEDS_ONE_VERSION = 1 << 1,
    /* With argument information, a kernel with no parameters does not assemble. */
    LCL_BREAKS_WITHOUT_PARAMETERS = 1 << 2,
    /* The query gives zeros, and only the attributes tell. */
    LCL_HIDES_REQUIRED_GROUP = 1 << 3,
    /* The optimiser widens vectors of truth values, which then read as 255. */
    LCL_BREAKS_MASKS = 1 << 4,
    /* fmod and remainder are wrong for some integers, or never return. */
    LCL_WRONG_DOUBLE_REMAINDERS = 1 << 5,
    /* Beside one huge float, sin, cos and tan of others round differently, or if tiny, are wrong.
     */
    LCL_WRONG_VECTOR_ANGLES = 1 << 6,
    /* A double base of 0, infinity or NaN spoils other lanes' powers. */
    LCL_WRONG_VECTOR_POWERS = 1 << 7,
    /* A reduction of one-byte values along an axis gives 0. */
    LCL_WRONG_BYTE_FOLDS = 1 << 8,
    /* A work-item's loops end after 65,535 rounds in all. */
    LCL_SHORT_LOOPS = 1 << 9,
    /* clFinish waits only for commands that were not yet flushed. */
    LCL_FINISH_RETURNS_EARLY = 1 << 10,
    /* Commands run inside clFlush, which behind a gate never returns. */
    LCL_FLUSH_BLOCKS = 1 << 11,
    LCL_CRASHES_ON_GATED_MIGRATION = 1 << 12,
    LCL_CRASHES_ON_SUB_DEVICE_IMAGES = 1 << 13,
    /* When one is released before the others. */
    LCL_CRASHES_ON_OVERLAPPING_SUB_BUFFERS = 1 << 14,
    LCL_FREES_BUSY_SUB_BUFFERS = 1 << 15,
    LCL_IGNORES_SUB_BUFFER_ORIGIN = 1 << 16,
    LCL_IGNORES_HOST_PITCHES = 1 << 17,
    /* Those given to clCompileProgram. */
    LCL_IGNORES_HEADERS = 1 << 18,
    /* It counts them in 31 bits, and hangs or faults past that. */
    LCL_SHORT_FILLS = 1 << 19,
    /* A parameter that has had an SVM pointer refuses a buffer. */
    LCL_KEEPS_SVM_ARGUMENTS = 1 << 20,
    /* Its profiling counters are constants. */
    LCL_FAKE_TIMES = 1 << 21,
    /* tgamma of a large negative float is infinite, and lgamma of an infinity keeps its sign. */
    LCL_WRONG_GAMMA_LIMITS = 1 << 22,
    /* Choosing a group is a fifth of the time of a launch. Any kernel runs in groups of 256. */
    LCL_CHOOSES_GROUPS_SLOWLY = 1 << 27,

    /* Not faults, but promises beyond OpenCL's. */
    /* Once a command fails, all later ones do, so few need an event. */
    LCL_FAILURES_SPREAD = 1 << 23,
    /* And a started one makes progress, so it may wait for earlier ones. */
    LCL_GROUPS_START_IN_ORDER = 1 << 24,
    /* Inline, with warps of 32. */
    LCL_TAKES_PTX = 1 << 25,
    /* Commands start without a flush, which would cost a third as much as a launch. */
    LCL_STARTS_UNFLUSHED = 1 << 26,

    /* Matters of speed. */
    /* pow and its kin take many times as long as a logarithm and an exponential. */
    LCL_SLOW_POWERS = 1 << 28,
    /* A GPU with registers for larger tiles than CLBlast gives it. */
    LCL_WANTS_LARGE_TILES = 1 << 29,
};

extern const struct lcl_name lcl_quirk_names[];

struct lcl_device;

/* Those of its driver, changed by LUA_OPENCL_QUIRKS: names to add, or after "-", to take away. */
unsigned lcl_find_quirks(lua_State *L, struct lcl_device *device, const char *device_version);

#endif
