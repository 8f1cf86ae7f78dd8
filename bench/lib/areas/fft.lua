-- `n` counts complex numbers, or real ones for a real transform, in rows of `width`.
local function add_rows(add, gpu)
  local side = gpu and 4096 or 1024
  local large, prime = side * side, gpu and 1000003 or 100003
  local function shaped(rows, width, list)
    add({n = rows * width, width = width, matrix = rows > 1, numpy = rows * width <= 1 << 20}, list)
  end
  shaped(1, 1024, {{"fft", "`fft.fft(z)`"}, {"rfft", "`fft.rfft(x)`"}})
  shaped(1, 1009, {{"fft", "a prime length"}})
  shaped(1, prime, {{"fft", "a long prime length"}})
  shaped(1, large, {{"fft", "a long one"}, {"rfft", "a long real one"}})
  shaped(large // 1024, 1024, {
    {"fft", "each row"}, {"ifft", "`fft.ifft(z)`"}, {"rfft", "each real row"},
    {"irfft", "`fft.irfft(z)`"}, {"hfft", "`fft.hfft(z)`"}, {"ihfft", "`fft.ihfft(x)`"},
  })
  shaped(large // 1024, 1000, {{"fft", "factors of 2 and 5"}})
  shaped(large // 4096, 1009, {{"fft", "prime rows"}})
  shaped(64, 64, {{"fftn", "a small plane"}})
  shaped(side, side, {
    {"fftn", "`fft.fftn(z)`"}, {"ifftn", "`fft.ifftn(z)`"}, {"rfftn", "`fft.rfftn(x)`"},
    {"irfftn", "`fft.irfftn(z)`"},
    {"fftshift", "`fft.fftshift(x)`"}, {"ifftshift", "`fft.ifftshift(x)`"},
  })
  shaped(1, 1 << 22, {{"fftfreq", "`fft.fftfreq`"}, {"rfftfreq", "`fft.rfftfreq`"}})
end

return {
  title = "Fourier transforms",
  add_rows = add_rows,
  targets = {
    {"both", "fft", "c", within = 1.1},
    {"both", "fftshift ifftshift fftfreq rfftfreq", "cupy numpy", faster = 1},
  },
}
