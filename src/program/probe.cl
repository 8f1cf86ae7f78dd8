#pragma clang diagnostic ignored "-Weverything"
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define LCL_SAME(a, b) __builtin_types_compatible_p(a, b)

/* Some drivers cannot build a kernel that has no parameter. */
#define LCL_PLACE(n, unit) ((sizeof(lcl_number_##n) - 1) / (unit) % LCL_DIGIT + 1)
#define LCL_ANSWER(n)                                                                              \
    __kernel __attribute__((reqd_work_group_size(                                                  \
        LCL_PLACE(n, 1), LCL_PLACE(n, LCL_DIGIT),                                                  \
        LCL_PLACE(n, LCL_DIGIT * LCL_DIGIT)))) void lcl_probe_##n(__global int *lcl_out) {         \
        *lcl_out = 0;                                                                              \
    }

/* As a value, an array turns into a pointer and other types lose their address space. A half may
 * not be a value at all. */
#define LCL_OBJECT(type) (*(type *)0)
#define LCL_VALUE(type)                                                                            \
    __typeof__(0, __builtin_choose_expr(LCL_SAME(type, half), 0, LCL_OBJECT(type)))
#define LCL_IS_ARRAY(type) (!LCL_SAME(type, half) && !LCL_SAME(type, LCL_VALUE(type)))
#define LCL_ITEM(type)                                                                             \
    __typeof__(*__builtin_choose_expr(LCL_IS_ARRAY(type), LCL_OBJECT(type), (type *)0))
#define LCL_ELEMENT(name, object)                                                                  \
    typedef __typeof__(object) name##_0;                                                           \
    typedef LCL_ITEM(name##_0) name##_1;                                                           \
    typedef LCL_ITEM(name##_1) name##_2;                                                           \
    typedef LCL_ITEM(name##_2) name##_3;                                                           \
    typedef LCL_ITEM(name##_3) name;

/* An enum is compatible with uint, but unlike uint, not with another enum. */
enum lcl_enum { lcl_enumerator };
#define LCL_IS_ENUM(type) (LCL_SAME(type, uint) && !LCL_SAME(type, enum lcl_enum))
#define LCL_IS_POINTER(type) (__builtin_classify_type(LCL_OBJECT(type)) == 5)
#if __OPENCL_C_VERSION__ >= 200
#define LCL_IS_ATOMIC(type, plain) LCL_SAME(type, atomic_##plain)
#else
#define LCL_IS_ATOMIC(type, plain) 0
#endif
