local fft = {}

return fft
