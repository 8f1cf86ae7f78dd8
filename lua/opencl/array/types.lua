-- Questions about types, and the element-wise functions that are only formulas.
local P = require "opencl.array.primitives"

local array = P.api

---@type table<string, function>, table<string, function>
local methods, makers = {}, {}

array.e, array.inf, array.nan, array.pi = math.exp(1), math.huge, math.abs(0 / 0), math.pi

function methods.square(x) return x * x end

function methods.reciprocal(x) return 1 / x end

function methods.positive(x) return x:copy() end

function makers.can_cast(from, to)
  P.kind(from)
  P.kind(to)
  return array.result_type(from, to) == (P.is_array(to) and to.type or to)
end

local KINDS = {
  ["signed integer"] = "i", ["unsigned integer"] = "u", integral = "iu",
  ["real floating"] = "f", ["complex floating"] = "c", numeric = "iufc",
}

function makers.isdtype(x, kinds)
  local own, bits = P.kind(x)
  local found = false
  for _, kind in ipairs(type(kinds) == "table" and P.list(kinds, "kinds") or {kinds or false}) do
    if KINDS[kind] then
      found = found or KINDS[kind]:find(own) ~= nil
    else
      local known, other, other_bits = pcall(P.kind, kind)
      if not known then
        P.expected(kind, "kind", 'a type, "signed integer", "unsigned integer", "integral", '
          .. '"real floating", "complex floating" or "numeric"')
      end
      found = found or own == other and bits == other_bits
    end
  end
  return found
end

local FLOATS = {[11] = "half", [24] = "float", [53] = "double"}

function makers.finfo(x)
  local kind, bits, digits = P.kind(x)
  if not kind:find "[fc]" then
    P.fail "it takes a float or complex type; for integers, use iinfo"
  end
  if kind == "c" then bits = math.floor(bits / 2) end
  local eps, top = 2 ^ (1 - digits), 2 ^ (bits - digits - 1) - 1
  local max = (2 - eps) * 2 ^ top
  return {
    type = FLOATS[digits], bits = bits, eps = eps, max = max, min = -max,
    smallest_normal = 2 ^ (1 - top),
  }
end

function makers.iinfo(x)
  local kind, bits, digits = P.kind(x)
  if not kind:find "[iu]" then P.fail "it takes an integer type; for floats, use finfo" end
  local max = 0
  for _ = 1, digits do max = 2 * max + 1 end
  return {
    type = P.is_array(x) and x.type or x, bits = bits, max = max,
    min = kind == "i" and -max - 1 or 0,
  }
end

return {methods = methods, makers = makers}
