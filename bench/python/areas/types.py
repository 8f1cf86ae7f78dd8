from libraries import Workloads

workloads = Workloads()

workloads.define(
    "noise",
    half_axpy=lambda xp, x, y: 2.5 * x + y,
    to_half=lambda xp, x: x.astype("f2"),
    make_complex=lambda xp, x, y: x + 1j * y,
    logaddexp=lambda xp, x, y: xp.logaddexp(x, y),
    square_reciprocal=lambda xp, x: xp.reciprocal(xp.square(xp.positive(x))),
    named_bits=lambda xp, x, y: (x & y | x << 3) ^ ~y >> 2,
    named_idiv=lambda xp, x: x // 7)

workloads.define("matrix", half_sum=lambda xp, m: m.sum(axis=1))

workloads.define(
    "complex",
    complex_axpy=lambda xp, z, w: 2.5 * z + w,
    complex_divide=lambda xp, z, w: z / w,
    complex_abs=lambda xp, z: xp.abs(z),
    complex_angle=lambda xp, z: xp.angle(z),
    complex_exp=lambda xp, z: xp.exp(z),
    complex_log=lambda xp, z: xp.log(z),
    complex_sqrt=lambda xp, z: xp.sqrt(z),
    complex_sum=lambda xp, z: complex(z.sum()).imag,
    complex_parts=lambda xp, z: z.conj().imag + z.real)


@workloads
def type_questions(lib):
    def step(xp=lib.xp):
        kind = xp.result_type("i2", "f4")
        known = xp.can_cast("i1", kind) and xp.issubdtype(kind, xp.number)
        return known and xp.finfo(kind).bits + xp.iinfo("i2").bits

    return step
