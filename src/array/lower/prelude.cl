/* What generated code and skeletons share. W and WIDE are defined before it. */
#ifdef UNOPTIMISED /* Oclgrind cannot run what forced inlining leaves in such code */
#define INLINE static
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)

#define UNROLLED _Pragma("unroll")

#if WIDE
typedef ulong index_t;
typedef long offset_t;
#else
typedef uint index_t;
typedef int offset_t;
#endif

/* Exact below 2^31: see lcl_put_divisor. DIVIDE takes the three settings from `k` on. */
#define DIVIDE(i, k) quotient(i, (divisor_t){s.offsets[k], s.offsets[k + 1], s.offsets[k + 2]})
typedef struct {
    index_t length, magic, shift;
} divisor_t;

INLINE index_t quotient(index_t i, divisor_t by) {
    return WIDE ? i / by.length : ((uint)((ulong)i * (uint)by.magic >> 32) + i) >> by.shift;
}

/* For copy_borders. The settings from `k` on count, in one slab, the elements around the box,
 * before it and in it; those around it in each smaller slab; and all of a smaller slab's. */
#define AROUND_BOX(k) (j < s.offsets[k + 1] ? j : j + s.offsets[k + 2])
#define ENTER_SLAB(k)                                                                              \
    j -= s.offsets[k], at += s.offsets[k + 1] + j / s.offsets[k + 3] * s.offsets[k + 4],           \
        j %= s.offsets[k + 3]

/* Each lane's own number. */
#define LANES(type) JOIN(LANES_, W)(type)
#define LANES_1(type) ((type)0)
#define LANES_2(type) ((JOIN(type, 2))(0, 1))
#define LANES_4(type) ((JOIN(type, 4))(0, 1, 2, 3))
#define LANES_8(type) ((JOIN(type, 8))(0, 1, 2, 3, 4, 5, 6, 7))
#define LANES_16(type) ((JOIN(type, 16))(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

#if defined(__clang__) && defined(__x86_64__)
#define NATIVE_X86 1
#endif

#if W == 1
#define VECTOR(type) type
#define LOAD(pointer) (*(pointer))
#define SAVE(value, pointer) (*(pointer) = (value))
#elif NATIVE_X86
/* PoCL makes vload and vstore of small pieces, and does not always put them together again. */
#define VECTOR(type) JOIN(type, W)
#define LOAD(pointer)                                                                              \
    ({                                                                                             \
        __typeof__(JOIN(vload, W)(0, pointer)) loaded;                                             \
        __builtin_memcpy(&loaded, pointer, sizeof loaded);                                         \
        loaded;                                                                                    \
    })
#define SAVE(value, pointer)                                                                       \
    ({                                                                                             \
        const __typeof__(JOIN(vload, W)(0, pointer)) saved = value;                                \
        __builtin_memcpy(pointer, &saved, sizeof saved);                                           \
    })
#else
#define VECTOR(type) JOIN(type, W)
#define LOAD(pointer) JOIN(vload, W)(0, pointer)
#define SAVE(value, pointer) JOIN(vstore, W)(value, 0, pointer)
#endif

/* As `any`, for masks of each width. PoCL's own tests the lanes one by one. */
#define ANY(mask) ((mask) != 0)
#if NATIVE_X86 && __clang_major__ >= 14
#define ANY2(mask) (__builtin_reduce_or(mask) != 0)
#else
#define ANY2(mask) any(mask)
#endif
#define ANY4 ANY2
#define ANY8 ANY2
#define ANY16 ANY2

/* Of integers of so many bits. A CPU divides those one at a time, but doubles by the vector. */
#define QUOTIENT_64(type, lanes, a, b) (a / b)
#if GPU || !defined(cl_khr_fp64)
#define QUOTIENT_32 QUOTIENT_64
#else
#define QUOTIENT_32(type, lanes, a, b)                                                             \
    convert_##type(convert_double##lanes(a) / convert_double##lanes(b))
#endif
#define QUOTIENT_16 QUOTIENT_32
#define QUOTIENT_8 QUOTIENT_32

/* A GPU needs lanes in registers, so their loops unrolled; a CPU compiles faster without. */
#if GPU
#define EACH_LANE(lane) UNROLLED for (uint lane = 0; lane < W; lane++)
#else
#define EACH_LANE(lane) for (uint lane = 0; lane < W; lane++)
#endif

/* Writing past the cache saves a CPU reading what it is about to overwrite. Its own prefetching
 * does not reach far enough ahead for one run of reads to keep memory busy. */
#if NATIVE_X86
#define STREAM(value, pointer) __builtin_nontemporal_store(value, pointer)
#define FETCH_AHEAD(pointer) __builtin_prefetch((const void *)((size_t)(pointer) + 2048))
#else
#define FETCH_AHEAD(pointer)
#define STREAM(value, pointer) (*(pointer) = (value))
#endif
