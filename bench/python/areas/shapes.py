from libraries import Workloads

workloads = Workloads()


def roll_stencil(xp, u):
    return xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 4 * u


def meshgrid(xp, m):
    x, y = xp.meshgrid(m[0], m[1])
    return x * x + y * y


def broadcast(xp, m):
    a, b = xp.broadcast_arrays(m, m[0])
    return a + b + xp.broadcast_to(m[1], m.shape)


def unstack(xp, m):
    a, b, c, d = m.reshape(4, -1)
    return a + b + c + d


workloads.define(
    "matrix",
    eye=lambda xp, m: xp.eye(len(m), dtype="f4"),
    like=lambda xp, m: xp.zeros_like(m) + xp.ones_like(m) + xp.full_like(m, 2),
    tril=lambda xp, m: xp.tril(m),
    triu=lambda xp, m: xp.triu(m, 1),
    stack_first=lambda xp, a, b: xp.stack([a, b]),
    stack_last=lambda xp, a, b, c: xp.stack([a, b, c], -1),
    tile=lambda xp, m: xp.tile(m, (2, 2)),
    rep=lambda xp, m: xp.repeat(m, 3),
    roll=lambda xp, m: xp.roll(m, (5, -3), (0, 1)),
    roll_stencil=roll_stencil,
    meshgrid=meshgrid,
    diff=lambda xp, m: xp.diff(m),
    diff_twice=lambda xp, m: xp.diff(m, 2, 0),
    flip=lambda xp, m: xp.flip(m) + m,
    moveaxis=lambda xp, m: xp.moveaxis(xp.expand_dims(m, 1), 0, 2).squeeze(0).copy(),
    broadcast=broadcast,
    unstack=unstack)


@workloads
def rep_counts(lib):
    m, counts = lib.matrix(1), (lib.noise(2, lib.width) * 3).astype("i4")
    return lambda: lib.xp.repeat(m, counts, 0)
