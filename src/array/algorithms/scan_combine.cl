// What a scan computes: values of type S are added if SUM, and else given to the user's expression.

#if SUM
#define combine(a, b) ((S)((a) + (b)))
#else
#define combine lcl_combine
#endif

typedef union {
    ulong bits;
    S value;
} bits_t;

#define IDENTITY ((bits_t){(ulong)IDENTITY_HIGH << 32 | IDENTITY_LOW}.value)
