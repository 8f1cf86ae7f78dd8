import numpy as np

from libraries import Workloads

workloads = Workloads()


def define(inputs, **functions):
    for name, function in functions.items():
        workloads[name] = lambda lib, f=function: (lambda given=inputs(lib): f(lib.xp, *given))


def shifted_cumsum(xp, x, length):
    result = xp.empty(length, x.dtype)
    result[:1] = 0
    xp.cumsum(x[:length - 1], out=result[1:])
    return result


def segmented_cumsum(xp, x, starts):
    """Neither has one, nor has CuPy a running maximum: each total less that before its segment."""
    totals = xp.cumsum(x, dtype=x.dtype)
    before = xp.concatenate([xp.zeros(1, x.dtype), (totals - x)[starts]])
    return totals - before[xp.cumsum(starts)]


define(
    lambda lib: [lib.xp.where(lib.noise(2) < 0.1, np.float32("nan"), lib.noise(1))],
    nansum=lambda xp, x: float(xp.nansum(x)),
    nanmax=lambda xp, x: float(xp.nanmax(x)),
    nanargmin=lambda xp, x: int(xp.nanargmin(x)),
    nanmean=lambda xp, x: float(xp.nanmean(x)),
    nanstd=lambda xp, x: float(xp.nanstd(x)),
    nancumsum=lambda xp, x: xp.nancumsum(x),
    nanmedian=lambda xp, x: float(xp.nanmedian(x)))

define(
    lambda lib: lib.noises(2),
    weighted_mean=lambda xp, x, w: float(xp.average(x, weights=w)),
    count_nonzero=lambda xp, x, w: int(xp.count_nonzero(x)),
    cumsum_exclusive=lambda xp, x, w: shifted_cumsum(xp, x, x.size),
    cumsum_initial=lambda xp, x, w: shifted_cumsum(xp, x, x.size + 1),
    sort_descending=lambda xp, x, w: xp.sort(x)[::-1],
    median=lambda xp, x, w: float(xp.median(x)),
    quantiles=lambda xp, x, w: xp.quantile(x, [0.05, 0.5, 0.95]),
    histogram_weighted=lambda xp, x, w: xp.histogram(x, 256, (0, 1), weights=w)[0])

define(lambda lib: [1 + (lib.noise(1) - 0.5) / 1024], cumprod=lambda xp, x: xp.cumprod(x))

define(lambda lib: [(lib.noise(1) * 100).astype(np.int32), lib.noise(2) < 0.01],
       cumsum_segments=segmented_cumsum)

define(
    lambda lib: [(lib.noise(1) * 1000).astype(np.int32)],
    unique_values=lambda xp, x: xp.unique(x),
    unique_counts=lambda xp, x: xp.unique(x, return_counts=True)[1],
    unique_inverse=lambda xp, x: xp.unique(x, return_inverse=True)[1],
    unique_all=lambda xp, x: xp.unique(x, True, True, True)[3])

define(lambda lib: [lib.sort(lib.noise(1, lib.n // 4)), lib.noise(2)],
       searchsorted=lambda xp, line, values: xp.searchsorted(line, values))

define(lambda lib: [lib.noise(1), lib.sort(lib.noise(2, 1000)), lib.noise(3, 1000)],
       interp=lambda xp, x, places, values: xp.interp(x, places, values))

define(
    lambda lib: [lib.matrix(1)],
    median_rows=lambda xp, m: xp.median(m, axis=1),
    cov=lambda xp, m: xp.cov(m, rowvar=False, dtype=np.float32))
