-- Feeds damaged input to each parser of the library. Nothing damaged reaches the driver, whose
-- own parsers are outside the promise. It writes files in the current folder.
--
--   seed=, calls=   the same pair gives the same inputs
--   builds=         how many programs the driver may build for forged type names
local root = arg[0]:match "^(.-)spec/fuzz/"
package.path = root .. "?.lua;" .. package.path

local cl = require "opencl"
local array = require "opencl.array"
local files = require "spec.support.files"
local forger = require "spec.forger"
local harness = require "spec.faults.harness"
local layer = require "spec.layer"
local mutate = require "spec.fuzz.mutate"
local verdict = require "spec.fuzz.verdict"

local settings = harness.settings{seed = 1, calls = 20000, builds = 1e9}
local random = math.random

local function pick(list) return list[random(#list)] end

local function words(text)
  local list = {" ", "\n", "\r\n", "\t", "0", "-1", "4294967296", "99999999999999999999", "%s"}
  for word in text:gmatch "%S+" do list[#list + 1] = word end
  return list
end

local function write(path, bytes)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  return path
end

math.randomseed(settings.seed)
harness.start()

local Inner = cl.struct("Inner", {{"tag", "char"}, {"weights", "float2", 2}})
local Outer = cl.struct("Outer", {{"inner", Inner}})
local binary = cl.program([[
  kernel void first(global const Outer *a, local int *b, Inner c, float4 d) {}
  kernel void second(constant void *a, ulong b) {}]], {types = {Outer}}):binary()

local parsers = {}

parsers["damaged binaries"] = function()
  local damaged = mutate(binary)
  if damaged == binary then return end
  local _, problem = pcall(cl.load_program, damaged)
  if type(problem) ~= "string" then verdict.fault("cl.load_program", "damage went unnoticed") end
end

-- With the checksum put right, and a short stand-in for the driver's part.
local header, body = binary:sub(1, 16), binary:sub(25)
local _, identity_end = body:find(cl.current_device().driver_version .. ")", 1, true)
body = body:sub(1, identity_end) .. ("<s8"):pack "code"

parsers["binaries"] = function()
  local damaged, hash = mutate(body), 0xcbf29ce484222325
  for i = 1, #damaged do hash = (hash ~ damaged:byte(i)) * 0x100000001b3 end
  cl.load_program(header .. ("<i8"):pack(hash) .. damaged)
end

local spirv = files.read(root .. "spec/program/blend.spv")

parsers["SPIR-V"] = function()
  cl.program_il(mutate(spirv))
end

local NPY = words [[' " ( ) , : { } L True False descr shape fortran_order <f8 >i4 |b1 <f2 (0,) ()]]
local SHAPES = {"(2, 3)", "(6,)", "()", "(0, 3)", "(1, 1, 1, 1, 1, 1, 2, 3)"}

parsers[".npy"] = function()
  local text = ("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n"):format(
    pick{"<i4", ">f4", "|u1", "|b1", "<i8"}, pick{"False", "False", "True"}, pick(SHAPES))
  local version = random(3)
  local bytes = "\x93NUMPY" .. string.char(version, 0)
    .. (version == 1 and "<s2" or "<s4"):pack(mutate(text, NPY)) .. ("\1"):rep(pick{6, 24, 48})
  array.load(write("input.npy", random(4) == 1 and mutate(bytes) or bytes)):totable()
end

local TYPES = words [[* ** [4] [ ] ( ) (*) __global const unsigned signed struct enum atomic_ pipe
  void float4 int image2d_t sampler_t _t 3 16 __]]

parsers["type names"] = function()
  local name = mutate(pick{"float4", "uchar", "byte", "Body"}, TYPES)
  pcall(cl.sizeof, name)
  pcall(array.zeros, name, 1)
  return cl.struct(name, {{mutate("member", TYPES), pick{name, "int"}}}).source
end

local OPTIONS = words [[-D -I - -DA=1 -w " ' \ /* */ // # -cl-std=CL1.2 é]]

parsers["options"] = function()
  cl.program(mutate("\xEF\xBB\xBFkernel void a(void) {}\r\n", OPTIONS), {
    options = mutate("-D A=1 -I . -w", OPTIONS),
    defines = {[random(4) == 1 and mutate("NAME", OPTIONS) or "NAME"] = mutate("1 + 2", OPTIONS)},
  })
end

parsers["selectors"] = function()
  cl.device(mutate(pick{"cpu", "12", "Portable"}, OPTIONS))
end

local LOG = words [[: :1: :0: :3:5: error: warning: note: <source> <kernel> input.cl header.h
  /proc/self/fd/ ^]]
local SAMPLE_LOG = "error: <source>:3:5: unknown\n  int b;\nIn file included from input.cl:2:\n"
  .. "header.h:2:1: warning: unused\n1:4:1: note: here\n"
write("header.h", "int a;\r\nint b;")

parsers["build logs"] = function()
  layer.reset()
  verdict.refuse "clBuildProgram"
  forger.log(mutate(SAMPLE_LOG, LOG))
  local _, problem = pcall(cl.program, {"int a;\nint b;", "kernel void c(void) {}"},
    {defines = {A = 1}, includes = "."})
  forger.log()
  verdict.refuse "clCreateProgram"
  harness.expect("string", type(problem.log))
end

-- These take real builds, so there are few. Binding converts arguments, and launches nothing.
local function driver_type_names()
  forger.type(mutate(pick{"__global float [4]*", "unsigned int", "struct s*", "image2d_t"}, TYPES))
  local kernel = cl.program("kernel void a(" .. pick{"global int *x", "int x"} .. ") {}").kernels.a
  harness.expect(1, #kernel.params)
  kernel:bind(1, pick{1, "1234", cl.buffer("byte", 4), cl.null})
end

local inputs = 0

local function feed(name, parser, count)
  for _ = 1, count do
    local ok, problem = pcall(parser)
    if harness.saw_wrong_result then error(problem) end
    if not ok then verdict.judge(name, problem) end
    inputs = inputs + 1
  end
end

local names = {}
for name in pairs(parsers) do names[#names + 1] = name end
table.sort(names)

local leaked = harness.watch()
verdict.refuse "clCreateProgram"
for _, name in ipairs(names) do
  io.stderr:write(name, "\n")
  feed(name, parsers[name], settings.calls // #names)
end
layer.reset()
feed("driver type names", driver_type_names, math.min(settings.builds, settings.calls // 200))
local problem = leaked()
if problem then verdict.fault("parsers", problem) end
verdict.finish(("%d inputs to %d parsers"):format(inputs, #names + 1))
