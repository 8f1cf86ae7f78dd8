-- Makes arguments. `values.right[name](self)` is likely to suit a call on `self`; `values.wild()`
-- is anything. None is a light userdata other than cl.null, since the library trusts those.
-- round.lua sets `kernels`, `binary`, `spirv` and `mischief`.
local cl = require "opencl"
local array = require "opencl.array"
local foreign = require "spec.fuzz.foreign"
local pool = require "spec.fuzz.pool"

local random = math.random
local values, right = {}, {}
values.right = right

local function pick(list) return list[random(#list)] end
values.pick = pick

local function one_of(...)
  local list = {...}
  return function() return pick(list) end
end

local function list_of(count, make, self)
  local list = {}
  for i = 1, count do list[i] = make(self) end
  return list
end

local function some(make, most)
  return function(self) return list_of(random(most or 3), make, self) end
end

local function either(...)
  local makers = {...}
  return function(self) return pick(makers)(self) end
end

values.one_of, values.some, values.either = one_of, some, either

-- A field of an object that may be released or of another kind.
local function field(object, key, fallback)
  local ok, value = pcall(function() return object[key] end)
  return ok and value or fallback
end

local function length_of(object)
  local ok, length = pcall(function() return #object end)
  return ok and math.type(length) and length or 4
end

-- These touch no memory, so that no argument can make them overrun.
local KERNELS = [[
  kernel void none(void) {}
  kernel void plain(global int *a, global const int *b, int n) {}
  kernel void mixed(global void *a, local float *l, float4 v, constant float *c) {}
  #ifdef ATTRIBUTES
  __attribute__((reqd_work_group_size(2, 1, 1)))
  #endif
  kernel void fixed(global int *a, global int *b) {}
  #ifdef __IMAGE_SUPPORT__
  kernel void look(read_only image2d_t image, sampler_t sampler) {}
  #endif]]
values.KERNELS = KERNELS
local PAIR = "typedef struct { int a; float b[2]; } Pair; kernel void pair(Pair p) {}"

right.flag = one_of(true, false)
right.count = one_of(0, 1, 1, 2, 2, 3, 4, 4, 6, 8, 16, 33)
right.few = one_of(1, 1, 2, 2, 3, 4)
right.length = either(right.count, right.count, right.count, one_of(64, 300, 1e3, 17000))
right.number = one_of(0, 1, 1, 2, 3, 7, 100)
right.dtype = one_of("int", "int", "int", "float", "float", "bool", "uchar", "long", "double",
  "half", "cfloat")
right.real = one_of "float"
right.scalar = one_of("int", "int", "int", "float", "byte", "uchar", "half", "ulong", "double")
right.access = one_of("r", "w", "rw", "rw", "wr")
right.selector = one_of("cpu", "gpu", 1, "o")
right.name = one_of("Pair", "Body", "a", "é b")
right.source = one_of(KERNELS, KERNELS, PAIR, {KERNELS, PAIR}, "", "kernel void wrong(")
right.options = one_of("-w", "-D A=1", {"-cl-mad-enable", "-DB"})
right.defines = one_of({A = 1}, {B = "x", C = 0.5, D = false})
right.headers = one_of({["a.h"] = "#define A 2"}, {["b/c.h"] = "", ["d.h"] = "#error"})
right.includes = one_of(".", {".", "."})
right.path = one_of("a.npy", "a.npy", "b.npy")
right.source_path = one_of "a.cl"
right.trace_path = one_of "a.json"
right.expression = one_of("a + b", "max(a, b)")
right.order = one_of("rgba", "rgba", "rgba", "r", "bgra")
right.channel = one_of("unorm_int8", "unorm_int8", "float", "signed_int32", "half_float")
right.addressing_mode = one_of("none", "clamp", "repeat")
right.filter_mode = one_of("nearest", "linear")
right.mem_type = one_of("image1d", "image2d", "image3d")
right.side = one_of("host", "device")
right.extension = one_of("cl_khr_fp64", "")
right.axis = one_of(1, 1, 1, 2, -1)
right.member = one_of("name", "context", "release", "sizes", "upper", 1)
right.field = one_of("a", "b", 1, 2)
right.kernel_name = one_of("none", "plain", "mixed", "look", "pair")
right.size = some(right.few)
right.plane = function() return list_of(2, right.few) end
right.corner = some(one_of(1, 1, 2), 2)
right.shape = either(right.count, one_of(4), some(right.few), one_of({2, 2}, {}, {2, 0}, 1500))
right.new_shape = one_of(-1, {-1, 1}, {2, -1}, {1, -1, 2})
right.axes = one_of({1}, {2, 1}, {3, 1, 2})
right.some_axes = either(right.axis, right.axes)
right.widths = one_of(1, 3, {2}, {{0, 5}}, {1, {2, 0}})
right.pad_mode = one_of("constant", "edge", "wrap", "reflect")

function right.type()
  local choice = random(8)
  return choice == 1 and right.struct() or choice == 2 and pick{"float4", "int3"} or right.scalar()
end

function right.members()
  return {{"a", right.type()}, {"b", "float", 2}}
end

function right.position(self)
  return random(math.max(length_of(self), 1)) * pick{1, 1, 1, -1}
end

function right.item(self)
  local type_name = field(self, "type", "int")
  if type(type_name) ~= "string" then return {a = 1, b = {2, 3}} end
  local width = type_name:match "^%a+(%d)$"
  return width and list_of(tonumber(width), right.number) or right.number()
end

function right.items(self)
  return list_of(math.min(length_of(self), right.count()), right.item, self)
end

function right.bytes()
  return ("\1\0\0\0"):rep(right.length() // 1)
end

function right.nested()
  local width = right.few()
  local rows = list_of(right.few(), function() return list_of(width, right.number) end)
  return pick{list_of(4, right.number), list_of(4, right.number), rows, rows, {rows, rows}}
end

function right.rect()
  return {size = {random(2), random(2)}, from_shape = {2, 2}, to_shape = {2, 2},
          [pick{"from", "to"}] = right.corner()}
end

function right.cut(self)
  return pick{true, 1, {1, right.position(self)}, {nil, nil, pick{2, -1}}}
end

function right.callback()
  return function(...) return values.mischief(...) end
end

-- Objects come from the pool, and now and then are made, so that no kind dies out.
local makers = {
  platform = function() return cl.platforms()[1] end,
  device = cl.current_device,
  context = cl.current_context,
  queue = function() return cl.queue{out_of_order = random(3) == 1, profiling = right.flag()} end,
  event = function() return random(4) == 1 and cl.user_event() or cl.marker() end,
  struct = function() return cl.struct("Pair", {{"a", "int"}, {"b", "float", 2}}) end,
  buffer = function() return cl.buffer(right.scalar(), right.length()) end,
  host = function() return cl.host(right.scalar(), right.length()) end,
  element = function() return cl.host(right.struct(), 2)[random(2)] end,
  image = function() return cl.image{size = right.plane()} end,
  sampler = cl.sampler,
  pipe = function() return cl.pipe("int", 4) end,
  svm = function() return cl.svm("int", 4) end,
  unit = function() return cl.compile(KERNELS) end,
  program = function() return values.kernels.none.program end,
  kernels = function() return values.kernels.none.program.kernels end,
  kernel = function() return values.kernels[pick{"none", "plain", "mixed", "fixed", "look"}] end,
  bound = function() return values.kernels.plain:bind(1, cl.buffer("int", 1), cl.null, 1) end,
  array = function()
    local made = array.new(pick{"int", "int", "float", "ulong"}, right.nested())
    return random(3) == 1 and made:slice{nil, nil, pick{2, -1}} or made
  end,
  loan = function() return pool.add(foreign[pick{"buffer", "image"}]()) end,
  scope = function() return cl.use{} end,
  report = function() return (cl.profile(cl.finish)) end,
  error = function() return select(2, pcall(cl.program, "", {options = "-cl-std=none"})) end,
}
values.kinds = {}
for kind, make in pairs(makers) do
  table.insert(values.kinds, kind)
  right[kind] = function()
    local found = random(12) > 1 and pool.pick(kind)
    if found then return found end
    local ok, made = pcall(random(4) == 1 and foreign[kind] or make)
    return ok and pool.add(made, kind) or nil
  end
end
table.sort(values.kinds)

right.memory = either(right.buffer, right.buffer, right.buffer, right.image)
right.memories = either(right.memory, some(right.memory))
right.data = either(right.items, right.items, right.bytes, right.host)
right.contents = either(right.length, right.length, right.data)
right.target = either(right.host, function() return {} end)
right.events = either(right.event, some(right.event, 10))
right.state = either(right.queue, right.queue, right.context, right.device)
right.units = some(right.unit, 1)
right.operand = either(right.array, right.array, right.number)
right.value = either(right.operand, right.nested)
right.loans = either(right.loan, some(right.loan, 2))
right.arrays = some(right.array)

function right.indices(self)
  return array.new("int", list_of(right.few(), function() return random(length_of(self) + 1) end))
end

function right.mask(self) return array.gt(self, 1) end
function right.turned(self) return array.transpose(self) end
function right.named() return {a = right.array(), b = right.operand()} end
function right.binary() return values.binary end
function right.spirv() return values.spirv end

local function part_of(memory)
  if pool.kind_of(memory) == "array" then return memory:slice(right.cut(memory)) end
  return memory:sub(random(2))
end

-- The arguments that a kernel's signature asks for.
function values.arguments_for(kernel)
  local arguments = {}
  for i, parameter in ipairs(field(kernel, "params", {})) do
    local make = parameter.type == "image2d_t" and right.image
      or parameter.type == "sampler_t" and right.sampler
      or parameter.address == "private" and right.item
      or parameter.address == "local" and right.count
      or pick{right.buffer, right.buffer, right.array, right.svm, one_of(cl.null)}
    arguments[i] = make(parameter.type == "Pair" and {type = true} or parameter) or false
    if i == 2 and parameter.address == "global" and random(3) == 1 then
      arguments[i] = select(2, pcall(part_of, arguments[1]))
    end
  end
  return arguments
end

local ODD = {
  0, 1, -1, 2, 3, 5, 40, -7, 0.5, -0.0, 2.0, 1e300, 0 / 0, 1 / 0, -1 / 0, (1 << 48) + 1, 1 << 62,
  math.maxinteger, math.mininteger, 2 ^ 63, true, false, "", "1", "a", "\0", "a\0b", "%s%n", "\xff",
  ("x"):rep(5000), "float", "rw", "release", cl.null, type, io.stdout, coroutine.create(type),
  {re = 1, im = -2}, {re = 1}, {re = "a", im = {}}, array.complex(0, 1),
}
local HUGE = {255, 65536, (1 << 31) - 1, 1 << 31, 1 << 32, 1 << 40, 1 << 48, -(1 << 48)}
local makers_by_name = {}
for name in pairs(right) do makers_by_name[#makers_by_name + 1] = name end
table.sort(makers_by_name)

-- A launch over a huge range is as good as an endless loop, so `modest` leaves out large numbers.
function values.wild(modest, depth)
  local choice = random(12)
  if choice <= 4 then return pool.pick() end
  if choice <= 7 then return pick(ODD) end
  if choice == 8 then return not modest and pick(HUGE) or nil end
  if choice <= 10 then
    local ok, value = pcall(right[pick(makers_by_name)])
    return ok and not (modest and math.type(value)) and value or nil
  end
  local made = {}
  for i = 1, (depth or 0) < 2 and random(0, 4) or 0 do
    made[i] = random(10) == 1 and made or values.wild(modest, (depth or 0) + 1)
  end
  return made
end

return values
