-- Scenarios for sweep.lua that use arrays.
local cl = require "opencl"
local array = require "opencl.array"
local files = require "spec.support.files"
local harness = require "spec.faults.harness"

local expect, fresh, simply = harness.expect, harness.fresh, harness.simply

local function ints(values)
  return array.new("int", values)
end

local function views()
  local v = fresh()
  local grid = ints{{v, 2}, {3, 4}}
  grid[2]:assign(v)
  grid:set(1, 2, 9)
  expect({{v, v}, {9, v}}, grid:transpose():totable())
  expect(9, grid:reshape(4)[2])
  expect(true, tostring(grid):find "9" ~= nil)
  expect({0, 0}, array.zeros("int", 2).buffer:read())
end

-- An expression written before the failure keeps its value through it.
local function deferral()
  local v = fresh()
  local x = ints{v, 2, 3}
  local before = x + 1
  x:totable()
  return function()
    local w = fresh()
    x:assign{w, w, w}
    local between = x + 1
    x[2] = 0
    x:assign(x + 1)
    expect({w + 1, 1, w + 1}, x:totable())
    expect({w + 1, w + 1, w + 1}, between:totable())
    expect({v + 1, 3, 4}, (before:copy()):totable())
  end
end

local function sums()
  local v = fresh()
  expect(v + 5, ints{v, 2, 3}:sum())
end

local function more_reductions()
  local v = fresh()
  local x = array.range("int", 1, 5000) + v
  expect({5000, 2500.5 + v}, {x:argmax(), x:mean()})
  expect({v + 3, 6}, ints{{v, 2}, {3, 4}}:sum(1):totable())
end

local function long_chains()
  local v = fresh()
  local x = ints{v, 0}
  for _ = 1, 300 do x = x + x - x end
  expect({v, 0}, x:totable())
end

-- After a failure each assignment is queued by itself, so those kernels must be built already too.
local function stencils()
  for _, between in ipairs{fresh, cl.flush} do
    local v = fresh()
    local x, y = ints{v, 2, 3, 4}, array.wrap(cl.buffer("int", 400))
    local inner, few = x:slice{2, 3}, y:slice{1, 2}
    local before = inner + few
    inner:assign(x:slice{1, 2} + x:slice{3, 4})
    between()
    few:assign(few + before)
    expect({{v, v + 3, 6, 4}, {2, 3}, {2, 3}}, {x:totable(), few:totable(), before:totable()})
  end
end

local function patches()
  local v = fresh()
  local x = array.full("int", 4096, v):eval()
  local before = x + 1
  x[1], x[2] = 0, 0
  expect({v + 1, v + 1, v + 1}, before:slice{1, 3}:totable())
end

local function rows()
  local v = fresh()
  local x = ints{{v, 2}, {3, 4}}:pad{0, {0, 1}}
  local lower, least = array.eval(x - x:sum{axis = 2, keep = true}, x:min(2))
  expect({{{-2, -v, -v - 2}, {-4, -3, -7}}, {0, 0}}, {lower:totable(), least:totable()})
end

local function kept_parts()
  local v = fresh()
  local x = array.full("int", 4096, v):eval()
  local part, row = x:slice{1, 2} + 1, x:slice{3, 4}
  x:release()
  cl.trim_memory()
  expect({{v + 1, v + 1}, {v, v}}, {part:totable(), row:totable()})
end

local function own_code()
  local v = fresh()
  local x = array.map("int", "a * k", {a = ints{v, 2}, k = 2})
  expect(2 * math.max(v, 2), x:reduce("max(a, b)", 0))
end

local function random_numbers()
  local v = fresh()
  expect({v, v}, array.integers("int", 2, v, v):totable())
end

local function strided_arguments()
  local add = cl.program(files.read "spec/support/common.cl").kernels.add
  return function()
    local v = fresh()
    local x = ints{v, 2, 3, 4}
    add(1, x:slice{1, 4, 2}, 2, 10)
    expect({v + 10, 2, 13, 4}, x:totable())
  end
end

local function scans()
  local v = fresh()
  local x = ints{v, 0, 3}
  expect({v, v, v + 3}, x:cumsum():totable())
  expect({v, 3}, x:filter(x:gt(0)):totable())
  expect({1, 2}, x:histogram(2, -499.5, 500.5):totable())
end

local function indices()
  local v = fresh()
  local x, at = ints{v, 0, 3}, ints{3, 1, 3}
  expect({3, v, 3}, x:take(at):totable())
  x:put(at, ints{7, v + 1, 9})
  x:add_at(at, 1)
  expect({v + 2, 0, 11, 3, 1, 3}, array.concat{x, at}:totable())
end

local function sorts()
  local v = fresh()
  local x = ints{v + 1, 0, v}
  expect({{0, v, v + 1}, {2, 3, 1}}, {x:sort():totable(), x:argsort():totable()})
end

local function products()
  local v = fresh()
  local row, matrix = array.new("float", {{v, 2}}), array.new("float", {{1, 2}, {1, 2}})
  expect({{v + 2, 2 * v + 4}}, row:matmul(matrix):totable())
  local square = array.full("float", {12, 12}, v % 100):eval()
  expect(12 * (v % 100) ^ 2, square:matmul(square):get(12, 12))
end

local function saved_files()
  local path = setmetatable({os.tmpname()}, {__gc = function(self) os.remove(self[1]) end})
  return function()
    local v = fresh()
    ints{{v, 2}, {3, 4}}:save(path[1])
    expect({{v, 2}, {3, 4}}, array.load(path[1]):totable())
  end
end

-- A new context has built no kernel yet.
local function first_kernel()
  local context = cl.context()
  return function()
    local v = fresh()
    expect({v + 1, 3, 4}, (array.new("int", {v, 2, 3}, {context = context}) + 1):totable())
  end
end

return {
  {"array views", simply(views)},
  {"array deferral", deferral, remembers = true},
  {"array sums", simply(sums)},
  {"array files", saved_files},
  {"array scans", simply(scans), slow = true},
  {"array indices", simply(indices), slow = true},
  {"array sorts", simply(sorts), slow = true},
  {"array products", simply(products), slow = true, needs = function()
    return package.loadlib("libclblast.so.1", "*")
  end},
  {"array reductions", simply(more_reductions), slow = true},
  {"array chains", simply(long_chains), slow = true},
  {"array stencils", simply(stencils), slow = true},
  {"array patches", simply(patches), slow = true},
  {"array rows", simply(rows), slow = true},
  {"array kept parts", simply(kept_parts), slow = true},
  {"array own code", simply(own_code), slow = true},
  {"array random numbers", simply(random_numbers), slow = true},
  {"array strided arguments", strided_arguments, slow = true},
  {"array first kernel", first_kernel, slow = true, own_queue = true},
}
