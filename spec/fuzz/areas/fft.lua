local values = require "spec.fuzz.values"

values.right.fft_norm = values.one_of("backward", "ortho", "forward")

return {
  ["fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft"] =
    "array ?{axis n=count norm=fft_norm}",
  ["fft.fftn fft.ifftn fft.rfftn fft.irfftn"] = "array ?{axes=some_axes s=size norm=fft_norm}",
  ["fft.fftfreq fft.rfftfreq"] = "real count ?{d=number context}",
  ["fft.fftshift fft.ifftshift"] = "array ?{axes=some_axes}",
}
