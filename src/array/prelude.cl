/* What generated code and skeletons share. W and WIDE are defined before it. */
#ifdef UNOPTIMISED /* Oclgrind cannot run what forced inlining leaves in such code */
#define INLINE static
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)

#if WIDE
typedef ulong index_t;
typedef long offset_t;
#define DIVIDE(i, length, magic, shift) ((i) / (index_t)(length))
#else
typedef uint index_t;
typedef int offset_t;
/* Exact below 2^31: see add_divisor in plan.c. */
#define DIVIDE(i, length, magic, shift)                                                            \
    (((uint)((ulong)(i) * (uint)(magic) >> 32) + (i)) >> (shift))
#endif

#if W == 1
#define VECTOR(type) type
#define LOAD(pointer) (*(pointer))
#define SAVE(value, pointer) (*(pointer) = (value))
#else
#define VECTOR(type) JOIN(type, W)
#define LOAD(pointer) JOIN(vload, W)(0, pointer)
#define SAVE(value, pointer) JOIN(vstore, W)(value, 0, pointer)
#endif

/* A GPU needs lanes in registers, so their loops unrolled; a CPU compiles faster without. */
#if GPU
#define EACH_LANE(lane) _Pragma("unroll") for (uint lane = 0; lane < W; lane++)
#else
#define EACH_LANE(lane) for (uint lane = 0; lane < W; lane++)
#endif

/* Writing past the cache saves a CPU reading what it is about to overwrite. Its own prefetching
 * does not reach far enough ahead for one run of reads to keep memory busy. */
#if defined(__clang__) && defined(__x86_64__)
#define STREAM(value, pointer) __builtin_nontemporal_store(value, pointer)
#define FETCH_AHEAD(pointer) __builtin_prefetch((const void *)((size_t)(pointer) + 2048))
#else
#define FETCH_AHEAD(pointer)
#define STREAM(value, pointer) (*(pointer) = (value))
#endif
