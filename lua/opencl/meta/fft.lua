---@meta _
-- # Fourier transforms

---`array.fft`, whose transforms need VkFFT. See [Fourier transforms](fft.md).
---@class opencl.fft
local fft = {}

---Which direction is divided by the length: the inverse (the default), the forward one, or each
---by its root.
---@alias opencl.FftNorm "backward"|"forward"|"ortho"

---An axis, or a table. The input is cut or padded with zeros to suit a transform of length `n`.
---@alias opencl.FftOptions integer|{axis:integer?,n:integer?,norm:opencl.FftNorm?}

---`s` has an `n` for each of the axes, or -1 for its own length. Alone, it is for the last axes.
---@alias opencl.FftnOptions {axes:integer|integer[]|nil,s:integer[]?,norm:opencl.FftNorm?}

---The discrete Fourier transform along an axis, by default the last. The result is complex.
---@param x opencl.Array
---@param options? opencl.FftOptions
---@return opencl.Array
function fft.fft(x, options) end

---The inverse of `fft`.
---@param x opencl.Array
---@param options? opencl.FftOptions
---@return opencl.Array
function fft.ifft(x, options) end

---The first `n // 2 + 1` elements of the transform of a real array, which tell the rest.
---@param x opencl.Array
---@param options? opencl.FftOptions
---@return opencl.Array
function fft.rfft(x, options) end

---The inverse of `rfft`: `n` real elements, by default `2 * (length - 1)`.
---@param x opencl.Array
---@param options? opencl.FftOptions
---@return opencl.Array
function fft.irfft(x, options) end

---The real transform, `n` long, of a signal with Hermitian symmetry, given its first half.
---@param x opencl.Array
---@param options? opencl.FftOptions
---@return opencl.Array
function fft.hfft(x, options) end

---The inverse of `hfft`.
---@param x opencl.Array
---@param options? opencl.FftOptions
---@return opencl.Array
function fft.ihfft(x, options) end

---The transform along several axes, by default all.
---@param x opencl.Array
---@param options? opencl.FftnOptions
---@return opencl.Array
function fft.fftn(x, options) end

---The inverse of `fftn`.
---@param x opencl.Array
---@param options? opencl.FftnOptions
---@return opencl.Array
function fft.ifftn(x, options) end

---`fftn` of a real array, with the last of the axes halved as by `rfft`.
---@param x opencl.Array
---@param options? opencl.FftnOptions
---@return opencl.Array
function fft.rfftn(x, options) end

---The inverse of `rfftn`.
---@param x opencl.Array
---@param options? opencl.FftnOptions
---@return opencl.Array
function fft.irfftn(x, options) end

---The frequency of each element of an `fft` of `n` samples that are `d` apart, by default 1.
---@param type opencl.ArrayType
---@param n integer
---@param options? {d:number?,context:opencl.Context?}
---@return opencl.Array
function fft.fftfreq(type, n, options) end

---The same for `rfft`.
---@param type opencl.ArrayType
---@param n integer
---@param options? {d:number?,context:opencl.Context?}
---@return opencl.Array
function fft.rfftfreq(type, n, options) end

---Rolls frequency 0 to the middle of each of the axes, by default all.
---@param x opencl.Array
---@param options? {axes:integer|integer[]|nil}
---@return opencl.Array
function fft.fftshift(x, options) end

---The inverse of `fftshift`.
---@param x opencl.Array
---@param options? {axes:integer|integer[]|nil}
---@return opencl.Array
function fft.ifftshift(x, options) end
