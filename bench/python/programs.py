"""lua/programs.lua for the peers. JAX and PyTorch compile each step; the loops stay in Python."""
import numpy as np

from libraries import Workloads

workloads = Workloads()
ALL, INNER, BEFORE, AFTER = slice(None), slice(1, -1), slice(None, -2), slice(2, None)
HEAD, TAIL = slice(None, -1), slice(1, None)


def program(function):
    """The function takes the library, its namespace and two sizes, and gives a step."""
    def workload(lib):
        step = function(lib, lib.xp, lib.n // lib.width, lib.width)
        return lambda: lib.track(step())
    workloads[function.__name__] = workload
    return workload


def neighbour(rows, columns):
    return lambda x: x[rows, columns]


inner, north, south = neighbour(INNER, INNER), neighbour(BEFORE, INNER), neighbour(AFTER, INNER)
west, east = neighbour(INNER, BEFORE), neighbour(INNER, AFTER)


def laplace(x):
    return north(x) + south(x) + west(x) + east(x) - 4 * inner(x)


def once(lib, step, *inputs):
    step = lib.compile(step)
    return lambda: step(*inputs)


def repeated(lib, rounds, step, first, *constants):
    """The step maps copies of `first`, and the constants, to their next values."""
    step = lib.compile(step)

    def run():
        state = tuple(map(lib.copy, first))
        for _ in range(rounds):
            state = step(*state, *constants)
        return state
    return run


@program
def softmax(lib, xp, rows, columns):
    def step(x):
        e = xp.exp(x - xp.amax(x, axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)
    return once(lib, step, lib.shaped(1, rows, columns))


workloads["softmax_short"] = softmax


@program
def nbody(lib, xp, n, _):
    def step(position, mass):
        d = [position[k] - position[k][:, None] for k in range(3)]
        r = lib.rsqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01)
        pull = r * r * r * mass
        return tuple((each * pull).sum(axis=1) for each in d)
    return once(lib, step, lib.shaped(1, 3, n), lib.shaped(2, n))


@program
def nearest(lib, xp, n, features):
    def step(points, centres):
        d = points - centres
        return xp.amin((d * d).sum(axis=2), axis=1)
    return once(lib, step, lib.shaped(1, n, 1, features), lib.shaped(2, 256, features))


@program
def jacobi(lib, xp, rows, columns):
    def step(u):
        return (lib.set(u, (INNER, INNER), inner(u) + 0.2 * laplace(u)),)
    return repeated(lib, 20, step, [lib.shaped(1, rows, columns)])


@program
def gray_scott_small(lib, xp, rows, columns):
    def step(u, v):
        a, b = inner(u), inner(v)
        reaction = a * b * b
        da = 0.16 * laplace(u) - reaction + 0.06 * (1 - a)
        db = 0.08 * laplace(v) + reaction - 0.122 * b
        return lib.set(u, (INNER, INNER), a + da), lib.set(v, (INNER, INNER), b + db)
    return repeated(lib, 200, step,
                    [lib.shaped(1, rows, columns), lib.shaped(2, rows, columns) * 0.25])


@program
def adam(lib, xp, n, _):
    def step(w, m, v, slope):
        gradient = slope * w
        m, v = 0.9 * m + 0.1 * gradient, 0.999 * v + 0.001 * gradient * gradient
        return w - 0.01 * m / (xp.sqrt(v) + 1e-3), m, v
    start = lib.shaped(1, n)
    zeros = xp.zeros_like(start)
    return repeated(lib, 5, step, [start, zeros, zeros], lib.shaped(2, n))


@program
def logistic(lib, xp, n, features):
    def step(w, x, y):
        return (w - (0.1 / n) * (x.T @ (1 / (1 + xp.exp(-(x @ w))) - y)),)
    x, y = lib.shaped(1, n, features), lib.convert(lib.shaped(2, n) > 0.3, "float32")
    return repeated(lib, 10, step, [xp.zeros_like(x[0])], x, y)


@program
def conjugate_gradient(lib, xp, rows, columns):
    def step(x, r, p, q, rr):
        q = lib.set(q, (INNER, INNER), 0.01 * inner(p) - laplace(p))
        alpha = rr / (p * q).sum()
        x, r = x + alpha * p, r - alpha * q
        new = (r * r).sum()
        return x, r, r + (new / rr) * p, q, new
    noise = lib.shaped(1, rows, columns)
    zeros, b = xp.zeros_like(noise), lib.set(xp.zeros_like(noise), (INNER, INNER), inner(noise))
    run = repeated(lib, 50, step, [zeros, b, b, zeros, (b * b).sum()])
    return lambda: run()[0]


@program
def mlp(lib, xp, n, width):
    def step(x, w1, w2, bias):
        return xp.tanh(xp.clip(x @ w1 + bias, 0, None) @ w2 * 0.01)
    return once(lib, step, lib.shaped(1, n, width), lib.shaped(2, width, width) - 0.5,
                lib.shaped(3, width, width // 4) - 0.5, lib.shaped(4, width))


@program
def blur(lib, xp, rows, columns):
    def step(x):
        total = 0
        for i in range(7):
            for j in range(7):
                total = total + x[i:rows - 6 + i, j:columns - 6 + j] * (1 / (1 + i + j))
        return total
    return once(lib, step, lib.shaped(1, rows, columns))


@program
def summary(lib, xp, rows, columns):
    def step(x):
        return xp.amin(x, axis=0), xp.amax(x, axis=0), x.mean(axis=0), lib.std(x, 0)
    return once(lib, step, lib.shaped(1, rows, columns))


@program
def lookup(lib, xp, n, features):
    return once(lib, lambda rows, ids: rows[ids].reshape(n, 8, features).sum(axis=1),
                lib.shaped(1, 65536, features), lib.convert(lib.shaped(2, n * 8) * 65535, "int64"))


@program
def arc_distance(lib, xp, n, _):
    def step(t1, p1, t2, p2):
        h = xp.sin((t2 - t1) / 2) ** 2 + xp.cos(t1) * xp.cos(t2) * xp.sin((p2 - p1) / 2) ** 2
        return 2 * xp.arctan2(xp.sqrt(h), xp.sqrt(1 - h))
    return once(lib, step, *(lib.shaped(seed, n) for seed in (1, 2, 3, 4)))


@program
def atax(lib, xp, rows, columns):
    return once(lib, lambda a, x: (a @ x) @ a, lib.shaped(1, rows, columns), lib.shaped(2, columns))


@program
def gemver(lib, xp, n, _):
    def step(a, y, z, u1, v1, u2, v2):
        updated = a + u1 * v1 + u2 * v2
        return updated, 1.5 * (updated @ (1.2 * (y @ updated) + z))
    shapes = (n, n), (n,), (n,), (n, 1), (n,), (n, 1), (n,)
    return once(lib, step, *(lib.shaped(seed + 1, *shape) for seed, shape in enumerate(shapes)))


@program
def covariance(lib, xp, n, features):
    def step(data):
        centred = data - data.mean(axis=0)
        return centred.T @ centred / (n - 1)
    return once(lib, step, lib.shaped(1, n, features))


@program
def fdtd(lib, xp, rows, columns):
    def step(ex, ey, hz):
        ey = lib.set(ey, 0, 0.5)
        ey = lib.set(ey, TAIL, ey[TAIL] - 0.5 * (hz[TAIL] - hz[HEAD]))
        ex = lib.set(ex, (ALL, TAIL), ex[:, TAIL] - 0.5 * (hz[:, TAIL] - hz[:, HEAD]))
        curl = ex[HEAD, TAIL] - ex[HEAD, HEAD] + ey[TAIL, HEAD] - ey[HEAD, HEAD]
        return ex, ey, lib.set(hz, (HEAD, HEAD), hz[HEAD, HEAD] - 0.7 * curl)
    return repeated(lib, 20, step, [lib.shaped(seed, rows, columns) for seed in (1, 2, 3)])


@program
def heat_3d(lib, xp, planes, side):
    def diffuse(to, f):
        centre = f[INNER, INNER, INNER]
        return lib.set(to, (INNER, INNER, INNER), centre
                       + 0.125 * (f[AFTER, INNER, INNER] - 2 * centre + f[BEFORE, INNER, INNER])
                       + 0.125 * (f[INNER, AFTER, INNER] - 2 * centre + f[INNER, BEFORE, INNER])
                       + 0.125 * (f[INNER, INNER, AFTER] - 2 * centre + f[INNER, INNER, BEFORE]))

    def step(a, b):
        b = diffuse(b, a)
        return diffuse(a, b), b
    run = repeated(lib, 10, step, 2 * [lib.shaped(1, planes, side, side)])
    return lambda: run()[0]


@program
def hdiff(lib, xp, side, levels):
    def limited(flux, rise):
        return xp.where(flux * rise > 0, 0, flux)

    def step(field, weight):
        bend = -laplace(field)
        fx = limited(bend[TAIL, INNER] - bend[HEAD, INNER], field[2:-1, 2:-2] - field[1:-2, 2:-2])
        fy = limited(bend[INNER, TAIL] - bend[INNER, HEAD], field[2:-2, 2:-1] - field[2:-2, 1:-2])
        return field[2:-2, 2:-2] - weight * (fx[TAIL] - fx[HEAD] + fy[:, TAIL] - fy[:, HEAD])
    return once(lib, step, lib.shaped(1, side + 4, side + 4, levels),
                lib.shaped(2, side, side, levels))


@program
def floyd_warshall(lib, xp, n, _):
    step = lib.compile(lambda path, k: xp.minimum(path, path[:, k] + path[k]))
    edges = lib.convert(lib.shaped(1, n, n) * 999 + 1, "int32")
    stops = [lib.put(np.array([k])) for k in range(100)]

    def run():
        path = edges
        for k in stops:
            path = step(path, k)
        return path
    return run


@program
def mandelbrot(lib, xp, rows, columns):
    def step(count, x, y, cx, cy):
        near = x * x + y * y < 4
        return (count + near, xp.where(near, x * x - y * y + cx, x),
                xp.where(near, 2 * x * y + cy, y))
    cx, cy = 3 * lib.shaped(1, columns) - 2.25, 2.5 * lib.shaped(2, rows, 1) - 1.25
    zeros = xp.zeros_like(cx + cy)
    run = repeated(lib, 40, step, [lib.convert(zeros, "int32"), zeros, zeros], cx, cy)
    return lambda: run()[0]


@program
def cavity_flow(lib, xp, rows, columns):
    def dx(f):
        return (east(f) - west(f)) / 2

    def dy(f):
        return (south(f) - north(f)) / 2

    @lib.compile
    def source_of(u, v):
        return (dx(u) + dy(v)) / 0.1 - dx(u) ** 2 - 2 * dy(u) * dx(v) - dy(v) ** 2

    @lib.compile
    def relax(p, source):
        p = lib.set(p, (INNER, INNER), (north(p) + south(p) + west(p) + east(p) - source) / 4)
        p = lib.set(p, (ALL, -1), p[:, -2])
        p = lib.set(p, 0, p[1])
        p = lib.set(p, (ALL, 0), p[:, 1])
        return lib.set(p, -1, 0)

    @lib.compile
    def move(u, v, p):
        def moved(f, push):
            carried = inner(u) * (inner(f) - west(f)) + inner(v) * (inner(f) - north(f))
            return inner(f) + 0.1 * (0.1 * laplace(f) - carried - push)
        new_u, new_v = moved(u, dx(p)), moved(v, dy(p))
        return lib.set(lib.set(u, (INNER, INNER), new_u), -1, 1), lib.set(v, (INNER, INNER), new_v)

    u0, v0 = 0.1 * lib.shaped(1, rows, columns), 0.1 * lib.shaped(2, rows, columns)

    def run():
        u, v, p = lib.copy(u0), lib.copy(v0), xp.zeros_like(u0)
        for _ in range(5):
            source = source_of(u, v)
            for _ in range(10):
                p = relax(p, source)
            u, v = move(u, v, p)
        return u, v, p
    return run


@program
def convolution(lib, xp, n, side):
    def step(images, weights, total):
        for i in range(3):
            for j in range(3):
                window = images[:, i:side - 2 + i, j:side - 2 + j]
                total = total + (window * weights[i, j]).sum(axis=3)
        return total
    return once(lib, step, lib.shaped(1, n, side, side, 3, 1), lib.shaped(2, 3, 3, 3, 16),
                lib.shaped(3, 16))


@program
def radial_means(lib, xp, rings, n):
    def step(data, radius, edges):
        scaled = edges * radius.max()
        weight = lib.convert((radius >= scaled[HEAD]) & (radius < scaled[TAIL]), "float32")
        return (weight * data).sum(axis=1) / weight.sum(axis=1)
    edges = lib.put(np.arange(rings + 1, dtype=np.float32)[:, None] / np.float32(rings))
    return once(lib, step, lib.shaped(1, n), lib.shaped(2, n), edges)


@program
def sort_rows(lib, xp, rows, columns):
    return once(lib, lambda x: lib.sort(x), lib.shaped(1, rows, columns))
