"""Launches, transfers and objects in PyOpenCL. Kernels are told their scalar types, for speed."""
import itertools
from functools import partial

import numpy as np
import pyopencl as cl
from pyopencl import cltypes

from libraries import Workloads, source

workloads = Workloads()
ITEMS, CHUNKS = (64,), 16
READ_WRITE = cl.mem_flags.READ_WRITE
BODY = np.dtype({"names": ["position", "mass", "tag"], "offsets": [0, 16, 20], "itemsize": 32,
                 "formats": [(np.float32, 4), np.float32, np.int32]})


def buffer(lib, seed):
    memory = cl.Buffer(lib.context, READ_WRITE, 4 * lib.n)
    lib.fill_with_noise(memory, seed, lib.n)
    return memory


def read(lib, memory, **where):
    values = np.empty(lib.n, np.float32)
    cl.enqueue_copy(lib.queue, values, memory, **where)
    return values


def host(lib, seed=3):
    return read(lib, buffer(lib, seed))


def pinned(lib):
    memory = cl.Buffer(lib.context, cl.mem_flags.ALLOC_HOST_PTR, 4 * lib.n)
    access = cl.map_flags.READ | cl.map_flags.WRITE
    values, _ = cl.enqueue_map_buffer(lib.queue, memory, access, 0, lib.n, np.float32)
    values[:] = host(lib)
    return values


def saxpy(lib):
    kernel = lib.kernel("saxpy", "saxpy", np.float32, None, None, np.int32)
    return kernel, lib.queue, buffer(lib, 1), buffer(lib, 2)


@workloads
def launch(lib):
    kernel, queue, x, y = saxpy(lib)
    return lambda: kernel(queue, ITEMS, None, 1.0, x, y, 64), partial(read, lib, y)


workloads["launch_event"] = launch


@workloads
def round_trip(lib):
    (kernel, queue, x, y), values = saxpy(lib), host(lib)

    def step():
        cl.enqueue_copy(queue, x, values)
        kernel(queue, ITEMS, None, 1.0, x, y, 64)
        cl.enqueue_copy(queue, values, y)
    return step, values


@workloads
def launch_wait(lib):
    kernel, queue, x, y = saxpy(lib)
    return lambda: kernel(queue, ITEMS, None, 1.0, x, y, 64).wait(), partial(read, lib, y)


@workloads
def launch_bound(lib):
    kernel, queue, x, y = saxpy(lib)
    kernel.set_args(1.0, x, y, 64)
    step = partial(cl.enqueue_nd_range_kernel, queue, kernel, ITEMS, None)
    return step, lambda alive=x: read(lib, y)


@workloads
def launch_after(lib, queues=None):
    kernel, queue, x, y = saxpy(lib)
    turns, before = itertools.cycle(queues or [queue]), []
    crossing = queues and len(queues) > 1

    def step():
        on = next(turns)
        before[:] = [kernel(on, ITEMS, None, 1.0, x, y, 64, wait_for=before)]
        if crossing:
            on.flush()
    return step, partial(read, lib, y)


@workloads
def launch_queues(lib):
    return launch_after(lib, [lib.new_queue(), lib.new_queue()])


@workloads
def launch_unordered(lib):
    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    return launch_after(lib, [lib.new_queue(properties=unordered)])


@workloads
def launch_padded(lib):
    kernel, queue, x, y = saxpy(lib)
    return lambda: kernel(queue, ITEMS, (32,), 1.0, x, y, 60), partial(read, lib, y)


@workloads
def launch_range(lib):
    kernel, queue, x, y = saxpy(lib)
    part = x[1024:1280]
    return lambda: kernel(queue, ITEMS, None, 1.0, part, y, 64), lambda alive=x: read(lib, y)


@workloads
def launch_2d(lib):
    kernel, y = lib.kernel("forms", "tile", np.float32, None), buffer(lib, 2)
    step = partial(kernel, lib.queue, (8, 8), (4, 4), 1.0, y, global_offset=(1, 1))
    return step, partial(read, lib, y)


@workloads
def launch_local(lib):
    kernel, y = lib.kernel("forms", "mirror", None, None), buffer(lib, 2)
    return partial(kernel, lib.queue, ITEMS, ITEMS, y, cl.LocalMemory(256)), partial(read, lib, y)


@workloads
def launch_struct(lib):
    kernel, y = lib.kernel("forms", "weigh", None, None), buffer(lib, 2)
    body = np.array(((1, 2, 3, 4), 5, 6), BODY)
    return partial(kernel, lib.queue, ITEMS, None, body, y), partial(read, lib, y)


def new_sampler(lib):
    return cl.Sampler(lib.context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)


def image(lib, seed=1):
    layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    return cl.create_image(lib.context, READ_WRITE | cl.mem_flags.COPY_HOST_PTR, layout,
                           (lib.width, lib.width), hostbuf=host(lib, seed))


@workloads
def launch_image(lib):
    kernel, y = lib.kernel("forms", "look_up", None, None, None), buffer(lib, 2)
    step = partial(kernel, lib.queue, (lib.n // 4,), None, image(lib), new_sampler(lib), y)
    return step, partial(read, lib, y)


def svm(lib, seed):
    memory = cl.SVMAllocation(lib.context, 4 * lib.n, 0, cl.svm_mem_flags.READ_WRITE)
    cl.enqueue_copy(lib.queue, memory, host(lib, seed))
    return memory


@workloads
def launch_svm(lib):
    kernel, x, y = saxpy(lib)[0], svm(lib, 1), svm(lib, 2)
    return partial(kernel, lib.queue, ITEMS, None, 1.0, x, y, 64), partial(read, lib, y)


def copying(lib, target, data, **options):
    """A step that is one enqueue_copy, and the contents of its target."""
    step = partial(cl.enqueue_copy, lib.queue, target, data, **options)
    if isinstance(target, np.ndarray):
        return step, target
    return step, partial(read, lib, target, **(whole(lib) if isinstance(target, cl.Image) else {}))


def whole(lib):
    return dict(origin=(0, 0), region=(lib.width, lib.width))


def block(lib, inner, outer):
    pitch = 4 * lib.width
    return {inner + "_origin": (pitch // 4, lib.width // 4), inner + "_pitches": (pitch,),
            outer + "_origin": (0, 0), outer + "_pitches": (pitch,),
            "region": (pitch // 2, lib.width // 2)}


@workloads
def upload(lib, make=host):
    return copying(lib, buffer(lib, 2), make(lib))


@workloads
def download(lib, make=host):
    return copying(lib, make(lib), buffer(lib, 1))


workloads.update(
    write_string=upload,
    read_string=lambda lib: partial(read, lib, buffer(lib, 1)),
    write_range=lambda lib: copying(lib, buffer(lib, 2), host(lib)[:-1], dst_offset=4),
    copy=lambda lib: copying(lib, buffer(lib, 2), buffer(lib, 1)),
    write_rect=lambda lib: copying(lib, buffer(lib, 2), host(lib), **block(lib, "buffer", "host")),
    read_rect=lambda lib: copying(lib, host(lib), buffer(lib, 1), **block(lib, "buffer", "host")),
    copy_rect=lambda lib: copying(lib, buffer(lib, 2), buffer(lib, 1), **block(lib, "src", "dst")),
    image_write=lambda lib: copying(lib, image(lib), host(lib), **whole(lib)),
    image_read=lambda lib: copying(lib, host(lib), image(lib), **whole(lib)),
    image_copy=lambda lib: copying(lib, image(lib, 2), image(lib), src_origin=(0, 0),
                                   dest_origin=(0, 0), region=whole(lib)["region"]),
    image_to_buffer=lambda lib: copying(lib, buffer(lib, 2), image(lib), offset=0, **whole(lib)),
    buffer_to_image=lambda lib: copying(lib, image(lib), buffer(lib, 2), offset=0, **whole(lib)),
    svm_write=lambda lib: copying(lib, svm(lib, 2), host(lib)),
    svm_read=lambda lib: copying(lib, host(lib), svm(lib, 1)),
    svm_copy=lambda lib: copying(lib, svm(lib, 2), svm(lib, 1), is_blocking=False))


def keeping_events(step, result):
    """Dropping the event of a queued transfer would make PyOpenCL wait for it."""
    events = []

    def kept():
        if len(events) == 1000:
            events.clear()
        events.append(step())
    return kept, result


workloads.update(
    enqueue_write=lambda lib: keeping_events(
        *copying(lib, buffer(lib, 2), pinned(lib), is_blocking=False)),
    enqueue_read=lambda lib: keeping_events(
        *copying(lib, pinned(lib), buffer(lib, 1), is_blocking=False)))


@workloads
def read_range(lib):
    values = host(lib)
    return copying(lib, values[:-1], buffer(lib, 1), src_offset=4)[0], values


@workloads
def fill(lib):
    y = buffer(lib, 2)
    step = partial(cl.enqueue_fill_buffer, lib.queue, y, np.float32(7), 0, 4 * lib.n)
    return step, partial(read, lib, y)


@workloads
def image_fill(lib):
    target = image(lib)
    step = partial(cl.enqueue_fill_image, lib.queue, target, cltypes.make_float4(7, 7, 7, 7),
                   *whole(lib).values())
    return step, partial(read, lib, target, **whole(lib))


@workloads
def map_read(lib):
    y = buffer(lib, 2)

    def step():
        values, _ = cl.enqueue_map_buffer(lib.queue, y, cl.map_flags.READ, 0, lib.n, np.float32)
        with values.base:
            return float(values[-1])
    return step


@workloads
def map_update(lib):
    y, access = buffer(lib, 2), cl.map_flags.READ | cl.map_flags.WRITE

    def step():
        values, _ = cl.enqueue_map_buffer(lib.queue, y, access, 0, lib.n, np.float32)
        with values.base:
            values[0] = 7
    return step, partial(read, lib, y)


@workloads
def migrate(lib):
    y = buffer(lib, 2)

    def step():
        cl.enqueue_migrate_mem_objects(lib.queue, [y], cl.mem_migration_flags.HOST)
        cl.enqueue_migrate_mem_objects(lib.queue, [y], 0)
    return step, partial(read, lib, y)


@workloads
def from_table(lib):
    y, values = buffer(lib, 2), host(lib).tolist()
    return (lambda: cl.enqueue_copy(lib.queue, y, np.array(values, np.float32)),
            partial(read, lib, y))


@workloads
def to_table(lib):
    x = buffer(lib, 1)
    return lambda: read(lib, x).tolist()


def bodies(lib):
    values = [((i, 2, 3, 4), i / 2, i) for i in range(1, lib.n + 1)]
    packed = np.array(values, BODY)
    return values, cl.Buffer(lib.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=packed)


def read_bodies(lib, memory):
    values = np.empty(lib.n, BODY)
    cl.enqueue_copy(lib.queue, values, memory)
    return values


@workloads
def from_structs(lib):
    values, memory = bodies(lib)
    return (lambda: cl.enqueue_copy(lib.queue, memory, np.array(values, BODY)),
            lambda: read_bodies(lib, memory)["mass"])


@workloads
def to_structs(lib):
    memory = bodies(lib)[1]

    def step():
        values = read_bodies(lib, memory)
        fields = zip(*(values[name].tolist() for name in BODY.names))
        return [{"position": p, "mass": m, "tag": t} for p, m, t in fields]
    return step, lambda: [body["mass"] for body in step()]


def pipeline(lib, lanes):
    kernel, values = lib.kernel("forms", "spin", np.int32, None), pinned(lib)
    chunks = np.split(values, CHUNKS)
    lanes = [(lib.new_queue(), cl.Buffer(lib.context, READ_WRITE, chunks[0].nbytes))
             for _ in range(lanes)]
    events = []

    def step():
        events.clear()
        for chunk, (queue, memory) in zip(chunks, itertools.cycle(lanes)):
            events.append(cl.enqueue_copy(queue, memory, chunk, is_blocking=False))
            kernel(queue, chunk.shape, None, lib.width, memory)
            events.append(cl.enqueue_copy(queue, chunk, memory, is_blocking=False))
            queue.flush()
    return step, values


workloads.update(one_queue=partial(pipeline, lanes=1), two_queues=partial(pipeline, lanes=2))


@workloads
def device_property(lib):
    device = lib.device
    return lambda: device.max_compute_units


@workloads
def buffer_property(lib):
    x = buffer(lib, 1)
    return lambda: x.size


@workloads
def event_status(lib):
    event = cl.enqueue_marker(lib.queue)
    return lambda: event.command_execution_status, None


@workloads
def host_get(lib):
    values = host(lib)
    return lambda: values[4], float(values[4])


@workloads
def host_set(lib):
    values = host(lib)

    def step():
        values[4] = 7.0
    return step, values


@workloads
def host_set_lane(lib):
    values = host(lib)
    vectors = values.reshape(-1, 4)

    def step():
        vectors[1][0] = 7.0
    return step, values


@workloads
def marker_wait(lib):
    queue = lib.queue
    return lambda: cl.enqueue_marker(queue).wait()


@workloads
def gate(lib):
    context, complete = lib.context, cl.command_execution_status.COMPLETE
    return lambda: cl.UserEvent(context).set_status(complete)


@workloads
def create_range(lib):
    x = buffer(lib, 1)
    return lambda: x[1024:1280], None


@workloads
def load_program(lib):
    binaries = lib.program("saxpy").binaries
    return lambda: cl.Program(lib.context, [lib.device], binaries).build().saxpy, None


workloads.update(
    create_buffer=lambda lib: (partial(cl.Buffer, lib.context, READ_WRITE, 4 * lib.n), None),
    create_host=lambda lib: (partial(np.zeros, lib.n, np.float32), None),
    create_queue=lambda lib: (partial(cl.CommandQueue, lib.context), None),
    create_sampler=lambda lib: (partial(new_sampler, lib), None),
    build_program=lambda lib: (
        lambda text=source("saxpy"): cl.Program(lib.context, text).build().saxpy, None))


@workloads
def first_kernel(lib):
    kernel = lib.kernel("saxpy", "saxpy", np.float32, None, None, np.int32)
    x, y = (cl.Buffer(lib.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.float32(values))
            for values in ([1, 2, 3], [10, 20, 30]))
    return partial(kernel, lib.queue, (3,), None, 1.0, x, y, 3), partial(read, lib, y)
