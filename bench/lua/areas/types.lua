local define = require "bench.lua.define"

local workloads = {}

local function array() return require "opencl.array" end

define(workloads, "array", {
  half_axpy = function(x, y) return 2.5 * x + y end,
  to_half = function(x) return x:astype "half" end,
  make_complex = function(x, y) return x:complex(y) end,
  logaddexp = function(x, y) return x:logaddexp(y) end,
  square_reciprocal = function(x) return x:positive():square():reciprocal() end,
  named_bits = function(x, y) return x:band(y):bor(x:lshift(3)):bxor(y:bnot():rshift(2)) end,
  named_idiv = function(x) return x:idiv(7) end,
})

define(workloads, "matrix", {half_sum = function(m) return m:sum(2) end})

define(workloads, "complex", {
  complex_axpy = function(z, w) return 2.5 * z + w end,
  complex_divide = function(z, w) return z / w end,
  complex_abs = function(z) return z:abs() end,
  complex_angle = function(z) return z:angle() end,
  complex_exp = function(z) return z:exp() end,
  complex_log = function(z) return z:log() end,
  complex_sqrt = function(z) return z:sqrt() end,
  complex_sum = function(z) return z:sum().im end,
  complex_parts = function(z) return z:conj():imag() + z:real() end,
})

function workloads.type_questions()
  local a = array()
  return function()
    local kind = a.result_type("short", "float")
    return a.can_cast("char", kind) and a.isdtype(kind, "numeric")
      and a.finfo(kind).bits + a.iinfo "short".bits
  end
end

return workloads
