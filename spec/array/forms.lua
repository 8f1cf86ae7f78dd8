-- Checks the kernels that large arrays get against the plain-Lua model, at awkward lengths. Run it
-- with "large" in LUA_OPENCL_ARRAY_STYLE, which gives small arrays the same ones.
--
--   forms.lua [all=0]     With all=1 it takes more lengths, and so more builds.
package.path = "./?/init.lua;./?.lua;" .. package.path
local array = require "opencl.array"
local model = require "spec.array.model"

local ALL = require "spec.faults.harness".settings{all = 0}.all == 1
local cases = {}

local function lengths(few, more)
  return ipairs(ALL and table.move(few, 1, #few, #more + 1, more) or few)
end

local function digit() return math.random(-9, 9) end
local function new(...) return model.pair("float", {...}, digit) end
local function add(a, b) return a + b end
local function times(a, b) return a * b end

-- Arrays and models take the same picks: the axes without `margin` at each end, and moved.
local function window(shape, margin, ...)
  local picks, shifts = {}, {...}
  for axis, length in ipairs(shape) do
    picks[axis] = {1 + margin + (shifts[axis] or 0), length - margin + (shifts[axis] or 0)}
  end
  return table.unpack(picks)
end

local function stencil(x, m, margin, taps)
  local sum, want = 0, nil
  for weight, tap in ipairs(taps) do
    local picks = {window(x.shape, margin, table.unpack(tap))}
    local part = model.map(function(v) return v * weight end, model.slice(m, table.unpack(picks)))
    sum = sum + x:slice(table.unpack(picks)) * weight
    want = want and model.map(add, want, part) or part
  end
  return sum, want
end

function cases.stencils_into_their_own_array()
  for _, columns in lengths({39}, {6, 11, 18, 34, 8300}) do
    for _, rows in lengths({13}, {3, 10}) do
      local x, m = new(rows, columns)
      local sum, want = stencil(x, m, 1, {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {1, 1}})
      x:slice(window(x.shape, 1)):assign(sum)
      model.assign(model.slice(m, window(x.shape, 1)), want)
      model.check(m, x)
    end
  end
end

function cases.many_taps_in_three_dimensions()
  local taps = {}
  for i = 0, 13 do taps[i + 1] = {i % 3 - 1, i // 3 % 3 - 1, i // 5 - 1} end
  for _, rows in lengths({21}, {18, 5}) do
    local x, m = new(4, rows, 23)
    local sum, want = stencil(x, m, 1, taps)
    model.check(want, sum)
  end
end

function cases.updates_of_a_part_in_place()
  for _, columns in lengths({21}, {5, 16, 33}) do
    local x, m = new(40, 4 * columns)
    local row, row_model = new(columns)
    local down, across = {3, 13}, {2, columns + 1}
    local part, part_model = x:slice(down, across), model.slice(m, down, across)
    part:assign(part * 2 + row)
    model.assign(part_model, model.map(function(a, b) return a * 2 + b end, part_model, row_model))
    model.check(m, x)
  end
end

function cases.reductions_within_reductions()
  for _, features in lengths({3, 16}, {8}) do
    for _, centres in lengths({67}, {32, 4}) do
      local x, xm = new(9, 1, features)
      local c, cm = new(centres, features)
      local squares = model.map(function(a, b) return (a - b) * (a - b) end, xm, cm)
      local d = x - c
      model.check(model.reduce(model.reduce(squares, model.sum, 3), model.argmin, 2),
        (d * d):sum(3):argmin(2))
      model.check(cm, c)
    end
  end
end

function cases.pools_over_two_axes()
  local x, m = new(9, 2, 19, 2)
  model.check(model.reduce(model.reduce(m, model.max, 4), model.max, 2), x:max{axis = {2, 4}})
end

function cases.sums_of_gathered_rows()
  for _, columns in lengths({20}, {7, 64}) do
    local x, m = new(30, columns)
    local ids, ids_model = model.pair("int", {11, 5}, function() return math.random(30) end)
    model.check(model.reduce(model.take(m, ids_model), model.sum, 2), x:take(ids):sum(2))
  end
end

function cases.rows_that_are_gone_through_again()
  for _, columns in lengths({70, 64}, {12, 17, 300, 1028, 4096}) do
    local x, m = new(5, columns)
    local rows = {axis = 2, keep = true}
    local function fold(of, how) return model.reshape(model.reduce(of, how, 2), {5, 1}) end
    local rest = (x - x:max(rows)) % 7
    local want = model.map(function(v, top) return (v - top) % 7 end, m, fold(m, model.max))
    x:assign(rest * rest:sum(rows))
    model.check(model.map(times, want, fold(want, model.sum)), x)
  end
end

function cases.columns_and_what_follows_from_them()
  for _, columns in lengths({71}, {6, 64, 4101}) do
    for _, rows in lengths({70}, {300}) do
      local x, m = new(columns > 100 and 20 or rows, columns)
      local weights, weights_model = new(#x, 1)
      local terms, want = x * weights, model.map(times, m, weights_model)
      local _, found = array.eval(terms, terms:sum(1) * 2 + terms:argmax(1))
      model.check(want, terms)
      model.check(model.map(function(sum, place) return sum * 2 + place end,
        model.reduce(want, model.sum, 1), model.reduce(want, model.argmax, 1)), found)
    end
  end
end

function cases.totals_of_windows()
  for _, columns in lengths({34}, {9, 71}) do
    local x, m = new(30, columns)
    local sum, want = stencil(x, m, 1, {{0, 0}, {1, 0}, {0, 1}})
    model.check(model.reduce(want, model.sum), sum:sum())
  end
end

math.randomseed(1)
local names = {}
for name in pairs(cases) do names[#names + 1] = name end
table.sort(names)
for _, name in ipairs(names) do cases[name]() end
print(#names .. " cases")
