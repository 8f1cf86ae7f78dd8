-- Random array programs: graphs, with evaluations, writes and releases at random moments.
--
--   graphs.lua [seed=1] [rounds=1] [steps=60] [scale=1] [heap=0]
--
-- At scale 1 each result is compared with the plain-Lua model. At any other, the lengths are that
-- many times as long and there is no model, which is how it runs on stub_driver.c. `heap` is the
-- megabytes of Lua tables to keep beside it.
package.path = "./?/init.lua;./?.lua;" .. package.path
local array = require "opencl.array"
local cl = require "opencl"
local model = require "spec.array.model"

local settings = require "spec.faults.harness".settings{
  seed = 1, rounds = 1, steps = 60, scale = 1, heap = 0,
}
local MODELLED, MOST_ELEMENTS = settings.scale == 1, 400 * settings.scale ^ 3
local random, pool = math.random, nil

local function pick(list) return list[random(#list)] end
local function wrap(n) return (n + (1 << 31)) % (1 << 32) - (1 << 31) end
local function same(value) return value end

local function list(count, make)
  local items = {}
  for i = 1, count do items[i] = make(i) end
  return items
end

-- A pair of an array and its model, which `make_model` gives.
local function pair(x, make_model, ...)
  return {x = x, m = MODELLED and make_model(...)}
end

local function fresh(shape)
  shape = shape
    or list(random(3), function() return pick{1, 2, 3, 4, 4, 6, 17} * settings.scale end)
  local first, size = random(99), 1
  for _, length in ipairs(shape) do size = size * length end
  local x = (array.range("long", first, first + size - 1) * 37 % 101):astype "int":reshape(shape)
  if MODELLED then
    local values = list(size, function(i) return (first + i - 1) * 37 % 101 end)
    local stored, m = model.pair("int", shape, function() return table.remove(values, 1) end)
    x = random(4) == 1 and x or random(4) == 1 and array.wrap(stored.buffer, shape) or stored
    return {x = x, m = m}
  end
  return {x = random(4) == 1 and x or x:eval()}
end

local function fits(shape, target)
  for i, length in ipairs(shape) do
    if #shape > #target or length ~= 1 and length ~= target[#target - #shape + i] then return end
  end
  return true
end

-- Something that broadcasts to the shape.
local function partner(shape)
  local found = {}
  for _, other in ipairs(pool) do
    if fits(other.x.shape, shape) then found[#found + 1] = other end
  end
  if #found > 0 and random(5) > 1 then return pick(found) end
  return fresh(list(#shape, function(i) return random(3) > 1 and shape[i] or 1 end))
end

local OPERATORS = {
  {function(a, b) return a + b end, function(a, b) return wrap(a + b) end},
  {function(a, b) return a * 3 - b end, function(a, b) return wrap(a * 3 - b) end},
  {array.maximum, math.max},
  {function(a, b) return array.where(a:lt(b), b, a ~ 5) end,
    function(a, b) return a < b and b or a ~ 5 end},
}

local function combine(a, b, operator)
  operator = operator or pick(OPERATORS)
  return pair(operator[1](a.x, b.x), model.map, operator[2], a.m, b.m)
end

local function slice(a, picks)
  return pair(a.x:slice(table.unpack(picks)), model.slice, a.m, table.unpack(picks))
end

local function any_slice(a)
  local shape = a.x.shape
  return slice(a, list(#shape, function(axis)
    local first, last, way = random(shape[axis]), random(shape[axis]), random(6)
    return way == 1 and first or way <= 4 and {1, shape[axis]}
      or {first, last, random(2) * (first > last and -1 or 1)}
  end))
end

local function assign(target, value)
  target.x:assign(value.x)
  if MODELLED then model.assign(target.m, value.m) end
end

local function check(a)
  if MODELLED then model.check(a.m, a.x) else a.x:eval() end
end

-- Each gets one of the pool, and may give a new one.
local steps = {any_slice = any_slice, check = check}

function steps.fresh() return fresh() end
function steps.combine(a) return combine(a, partner(a.x.shape)) end
function steps.square(a) return combine(a, a) end
function steps.copy(a) return pair(a.x:copy(), model.map, same, a.m) end
function steps.collect() collectgarbage(random(4) == 1 and "collect" or "step") end
function steps.trim() if random(4) == 1 then cl.trim_memory() else cl.flush() end end
function steps.eval(a) array.eval(a.x, partner(a.x.shape).x, pick(pool).x) end

function steps.transpose(a)
  local axes = {}
  for axis = 1, #a.x.shape do table.insert(axes, random(axis), axis) end
  return pair(a.x:transpose(axes), model.transpose, a.m, axes)
end

function steps.reshape(a)
  local copy, rows = steps.copy(a), pick{1, 2, 3, 4}
  local shape = a.x.size % rows == 0 and {rows, a.x.size // rows} or {a.x.size}
  return pair(copy.x:reshape(shape), model.reshape, copy.m, shape)
end

function steps.pad(a)
  local widths = list(#a.x.shape, function() return {random(0, 2), random(0, 1)} end)
  local mode = pick{"constant", "edge", "wrap", "reflect"}
  return pair(a.x:pad(widths, {mode = mode}), model.pad, a.m, widths, mode)
end

function steps.take(a)
  if #a.x.shape == 0 then return end
  local rows, other = #a.x, random(2) == 1 and pick(pool) or fresh{random(5)}
  if #other.x.shape + #a.x.shape > 4 or 1.0 * other.x.size * a.x.size > 8 * MOST_ELEMENTS then
    return
  end
  local at = pair(other.x:astype "long" % rows + 1, model.map,
    function(v) return v % rows + 1 end, other.m)
  return pair(a.x:take(at.x), model.take, a.m, at.m)
end

function steps.reduce(a)
  local shape, name = a.x.shape, pick{"sum", "max", "argmin"}
  if #shape == 0 then return end
  local axis = random(2) == 1 and #shape or random(#shape)
  shape[axis] = 1
  local folded = pair(a.x[name](a.x, {axis = axis, keep = true}):astype "int", function()
    return model.reshape(model.map(wrap, model.reduce(a.m, model[name], axis)), shape)
  end)
  if random(4) == 1 then assign(a, combine(a, folded)) end
  return random(2) == 1 and folded or combine(a, folded)
end

function steps.total(a)
  local sum = a.x:sum()
  if MODELLED then model.check(model.reduce(a.m, model.sum), sum) end
end

function steps.scan(a)
  local sums = a.x:cumsum()
  if MODELLED then model.check(model.reduce(a.m, model.sum), sums[-1]) end
end

function steps.assign(a)
  local target = random(2) == 1 and a or any_slice(a)
  local value = partner(target.x.shape)
  assign(target, random(3) == 1 and value or combine(random(2) == 1 and target or value, value))
end

function steps.stencil(a)
  local shape = a.x.shape
  local function part(shift)
    return slice(a, list(#shape, function(axis)
      return shape[axis] < 3 and {1, shape[axis]} or {2 + shift, shape[axis] - 1 + shift}
    end))
  end
  assign(part(0), combine(combine(part(-1), part(1)), part(0)))
end

function steps.updates(a)
  local b = steps.copy(partner(a.x.shape))
  local shared = combine(a, b)
  local other = steps.copy(shared)
  assign(a, combine(a, shared))
  assign(other, combine(shared, a))
  return other
end

function steps.set(a)
  local shape = a.x.shape
  local element = slice(a, list(#shape, function(axis) return random(shape[axis]) end))
  local value = random(99)
  element.x:assign(value)
  if MODELLED then element.m.cells[1][1] = value end
end

function steps.put(a)
  if #a.x.shape == 0 then return end
  local shape, row, value = a.x.shape, random(#a.x), random(99)
  a.x:put({row}, value)
  local picks = list(#shape, function(axis) return axis == 1 and row or {1, shape[axis]} end)
  for _, cell in ipairs(MODELLED and model.slice(a.m, table.unpack(picks)).cells or {}) do
    cell[1] = value
  end
end

-- Coupled arrays, for long enough to be cut. Some of the values on the way stay in the pool.
function steps.loop(a)
  if a.x.size > MOST_ELEMENTS / 10 or random(3) > 1 then return end
  local b, operator = partner(a.x.shape), random(2) == 1 and pick(OPERATORS) or nil
  for _ = 1, random(160) do
    a, b = combine(a, b, operator), a
    if random(50) == 1 then pool[random(#pool)] = a end
  end
  return a
end

-- More operands, with more different strides, than a kernel's parameters hold.
function steps.fan(a)
  if a.x.size > MOST_ELEMENTS / 10 or random(3) > 1 then return end
  local terms = list(random(90), function() return combine(a, fresh(a.x.shape), OPERATORS[2]) end)
  for _ = 1, random(0, 5) do pick(terms).x:eval() end
  while #terms > 1 do
    table.insert(terms, 1, combine(table.remove(terms), table.remove(terms), OPERATORS[1]))
  end
  return terms[1]
end

local names = {}
for name in pairs(steps) do names[#names + 1] = name end
table.sort(names)

local ballast = list(settings.heap * (1 << 20) // 72, function() return {} end)
for seed = settings.seed, settings.seed + settings.rounds - 1 do
  -- One that has seen many formulas runs new ones unfused.
  local _ <close> = cl.use(cl.context())
  math.randomseed(seed)
  pool = list(6, function() return fresh() end)
  for step = 1, settings.steps do
    local name, slot = pick(names), random(#pool)
    local ok, made = xpcall(steps[name], debug.traceback, pick(pool))
    assert(ok, ("seed %d, step %d (%s): %s"):format(seed, step, name, made))
    if made and made.x.size <= MOST_ELEMENTS then
      local old = pool[slot]
      pool[slot] = made
      for _, other in ipairs(pool) do old = other ~= old and old or nil end
      if old and random(2) == 1 then old.x:release() end
    end
  end
  for _, a in ipairs(pool) do
    local ok, problem = pcall(check, a)
    assert(ok, ("seed %d, at the end: %s"):format(seed, problem))
  end
end
print(("%d programs"):format(settings.rounds, #ballast))
