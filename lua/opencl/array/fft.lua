-- array.fft. The transforms are C: `fourier` does the one that is named.
local P = require "opencl.array.primitives"

local array, fourier = P.api, P.fourier
local fft = {}

for name in ("fft ifft rfft irfft hfft ihfft fftn ifftn rfftn irfftn"):gmatch "%a+" do
  fft[name] = function(x, options) return fourier(x, options, name) end
end

for name, real in pairs{fftfreq = false, rfftfreq = true} do
  fft[name] = function(type, n, options)
    n, options = P.integer(n, "n", 1), P.options(options, "d", "context")
    local spacing, place = P.number(options.d or 1, "d"), {context = options.context}
    if spacing == 0 then P.fail "d: the spacing cannot be 0" end
    if P.kind(array.zeros(type, 0, place)) ~= "f" then P.expected(type, "type", "a float type") end
    local k = P.places(place, {real and math.floor(n / 2) + 1 or n}, {1})
    if not real then k = k:lt(math.ceil(n / 2)):where(k, k - n) end
    return (k:astype(type == "half" and "float" or type) * (1 / (1.0 * n * spacing))):astype(type)
  end
end

for name, sign in pairs{fftshift = 1, ifftshift = -1} do
  fft[name] = function(x, options)
    local axes, shifts = P.axes(P.array(x, "x"), P.options(options, "axes").axes), {}
    for i, axis in ipairs(axes) do shifts[i] = sign * math.floor(x.shape[axis] / 2) end
    return x:roll(shifts, {axis = axes})
  end
end

return fft
