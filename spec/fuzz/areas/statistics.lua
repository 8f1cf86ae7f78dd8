local array = require "opencl.array"
local right = require "spec.fuzz.values".right

local AXES = "axis=some_axes keep=flag"
local SCAN = "axis exclusive=flag include_initial=flag segments=mask"

function right.fractions()
  local choices = {0, 0.5, 1, {0.1, 0.9}, {}}
  return choices[math.random(#choices + 1)] or array.new("float", {{0.25}, {1}})
end

function right.alike(self) return array.abs(self) + 1 end
function right.sorted_line() return array.range("float", 1, 3) end
function right.sorter(self) return array.argsort(self) end
function right.search_side() return right.flag() and "left" or "right" end

return {
  ["array:any array:all array:count_nonzero"] = "?{" .. AXES .. "}",
  ["array:sum array:prod"] = "?{" .. AXES .. " skip_nan=flag type=scalar}",
  ["array:mean"] = "?{" .. AXES .. " skip_nan=flag weights=alike}",
  ["array:var array:std"] = "?{" .. AXES .. " skip_nan=flag ddof=few}",
  ["array:min array:max array:argmin array:argmax array:median"] =
    "?{" .. AXES .. " skip_nan=flag}",
  ["array:quantile"] = "fractions ?{" .. AXES .. " skip_nan=flag}",
  ["array:cumsum array:cumprod"] = "?{" .. SCAN .. " skip_nan=flag type=scalar}",
  ["array:sort array:argsort"] = "?{axis descending=flag stable=flag}",
  ["array:reduce"] = "expression number ?axis",
  ["array:scan"] = "expression number ?{" .. SCAN .. "}",
  ["array:histogram"] = "few few number ?{weights=alike}",
  ["array:unique_values array:unique_counts array:unique_inverse array:unique_all"] = "",
  ["array:searchsorted"] = "value ?{side=search_side sorter}",
  ["array:cov"] = "?{axis ddof=few weights=sorted_line}",
  ["array:interp"] = "sorted_line sorted_line ?{left=number right=number}",
}
