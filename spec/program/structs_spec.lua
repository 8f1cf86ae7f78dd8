local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

local raises = support.raises

-- Definitions are remembered by name, so each spec has names of its own.
local function source_of(name)
  return ([[
    typedef struct { float dt, gravity; } NAME;
    kernel void k(global float *o, NAME p) { *o = p.dt; }
    kernel void first(global float *o, global const NAME *p) { *o = p->dt; }]]):gsub("NAME", name)
end

local function result(kernel, ...)
  local out = cl.buffer("float", 1)
  kernel(1, out, ...)
  return out:read()[1]
end

local DT, GRAVITY, VALUE = {"dt", "float"}, {"gravity", "float"}, {dt = 0.5, gravity = -9}

describe("a struct that the source declares", function()
  it("takes the cl.struct that matches it, whatever others exist or are collected", function()
    local kernels = cl.program((source_of "Step")).kernels
    cl.struct("Step", {DT, GRAVITY})
    local swapped = cl.struct("Step", {GRAVITY, DT})
    collectgarbage()
    assert.equal(0.5, result(kernels.k, VALUE))
    raises(function() result(kernels.first, cl.buffer(swapped, {VALUE})) end, "'gravity'",
      "offset 0")
    assert.equal(0.5, result(kernels.first, cl.buffer(cl.struct("Step", {DT, GRAVITY}), {VALUE})))
  end)

  it("is checked once", function()
    local layer, k = support.layer(), cl.program((source_of "Once")).kernels.k
    cl.struct("Once", {DT, GRAVITY})
    result(k, VALUE)
    local builds = layer.calls "clBuildProgram"
    assert.same({0.5, builds}, {result(k, VALUE), layer.calls "clBuildProgram"})
  end)

  it("is compared by each member's name, offset and type, at any depth", function()
    local k = cl.program[[
      struct In { short a, b; };
      struct Out { float4 v; struct In in[2]; int n; };
      kernel void k(global float *o, global struct Out *p) { *o = p->in[1].b; }]].kernels.k
    local A, B, V, N = {"a", "short"}, {"b", "short"}, {"v", "float4"}, {"n", "int"}
    local function try(inner, ...)
      local members = {V, {"in", cl.struct("Other", inner), 2}, ...}
      return function()
        local host = cl.host(cl.struct("Out", members), 1)
        host[1]["in"][2].b = 7
        return result(k, cl.buffer(host.type, host))
      end
    end
    raises(try({B, A}, N), "in.b", "offset")
    raises(try({A, B}, {"n", "uint"}), "'n' is not uint")
    raises(try({A, B}, {"count", "int"}), "count")
    raises(try{A, B}, "one more member", "'n'")
    assert.equal(7, try({A, B}, N)())
  end)

  it("may hold bools, enums, arrays of arrays and names that are macros", function()
    local k = cl.program[[
      typedef enum { OFF, ON } mode;
      typedef struct {
        bool on, off; mode m; float grid[2][2]; float step; union { int i; } u;
      } Mixed;
      kernel void k(global float *o, global Mixed *p) {
        *o = p->on * 1000 + p->off * 100 + p->m * 10 + p->grid[1][0] + p->step;
      }
      #define grid nonsense]].kernels.k
    local Mixed = cl.struct("Mixed", {{"on", "bool"}, {"off", "uchar"}, {"m", "int"},
      {"grid", "float", 4}, {"step", "float"}, {"u", "byte", 4}})
    local value = {on = true, off = 0, m = 1, grid = {0, 0, 3, 0}, step = 0.5, u = {0, 0, 0, 0}}
    local buffer = cl.buffer(Mixed, {value})
    assert.same({1013.5, {value}}, {result(k, buffer), buffer:read()})
  end)

  it("is checked in a program from a binary", function()
    local k = cl.load_program(cl.program((source_of "Saved")):binary()).kernels.k
    cl.struct("Saved", {GRAVITY, DT})
    raises(function() result(k, VALUE) end, "Saved", "offset")
    cl.struct("Saved", {DT, GRAVITY})
    assert.equal(0.5, result(k, VALUE))
    assert.equal(0.5, result(cl.load_program(k.program:binary()).kernels.k, VALUE))
  end)

  it("has its true size past 16 bits", function()
    local k = cl.program[[
      typedef struct { int many[16384]; float last; } Large;
      kernel void k(global float *o, global Large *p) { *o = p->last; }]].kernels.k
    local host = cl.host(cl.struct("Large", {{"many", "int", 16384}, {"last", "float"}}), 1)
    host[1].last = 3
    assert.equal(3, result(k, cl.buffer(host.type, host)))
  end)
end)

describe("the option types", function()
  local function build(source, members, options)
    options = options or {}
    options.types = {cl.struct("Given", members)}
    return cl.program(source, options).kernels.k
  end

  it("checks a struct that the source declares, in place of declaring it", function()
    assert.equal(0.5, result(build(source_of "Given", {DT, GRAVITY}), VALUE))
    raises(function() build(source_of "Given", {GRAVITY, DT}) end, "Given", "'gravity'", "offset")
  end)

  it("finds the declaration in an included file, and is not misled by a comment", function()
    local folder <close> = support.folder()
    folder:write("given.h", "struct Given { float dt, gravity; };")
    local kernel = "\nkernel void k(global float *o, struct Given p) { *o = p.dt; }"
    local included = '#include "given.h"' .. kernel
    assert.equal(0.5, result(build(included, {DT, GRAVITY}, {includes = folder.path}), VALUE))
    raises(function() build(included, {GRAVITY, DT}, {includes = folder.path}) end, "offset")
    assert.equal(0.5, result(build("// struct Given { int x; };" .. kernel, {GRAVITY, DT}), VALUE))
  end)
end)

describe("a parameter's type", function()
  it("may be bool, or a typedef of an array or of half", function()
    local kernels = cl.program[[
      typedef float row[2]; typedef row tile[3]; typedef half small;
      kernel void flags(global float *o, global const bool *x) { *o = x[0] + 2 * x[1]; }
      kernel void rows(global float *o, global const row *x, local tile *room) {
        room[1][2][1] = x[1][0];
        *o = room[1][2][1];
      }
      kernel void halves(global float *o, global const small *x) { *o = vload_half(1, x); }
    ]].kernels
    assert.same({2, 1, 3, 1.5}, {
      result(kernels.flags, array.new("bool", {false, true})),
      result(kernels.flags, cl.buffer("bool", {true, false})),
      result(kernels.rows, cl.buffer("float", {1, 2, 3, 4}), 2),
      result(kernels.halves, cl.buffer("half", {0, 1.5})),
    })
    raises(function() result(kernels.rows, cl.buffer("int", 4), 2) end, "int", "float")
    raises(function() result(kernels.rows, cl.buffer("float", 4), 1 << 30) end, "24 bytes")
    raises(function() cl.buffer("bool", {2}) end, "true, false")
  end)

  it("is what it was at the kernel, whatever macros come after", function()
    local k = cl.program[[
      typedef float real;
      kernel void k(global float *o, real x) { *o = x; }
      #define real int
      #define float long]].kernels.k
    assert.equal(4, result(k, 4))
  end)
end)

describe("the option headers", function()
  local headers = {
    ["twice.h"] = '\xEF\xBB\xBF#pragma once\r\n#include "lib/real.h"\r\n'
      .. 'real twice(real x) { return 2 * x; }',
    ["lib/real.h"] = "typedef float real;",
    ["empty.h"] = "",
  }
  local source = [[
    #include "twice.h"
    #include "twice.h"
    #include "empty.h"
    kernel void k(global real *o, real x) { *o = twice(x); }]]

  it("gives files to include, to cl.program and cl.compile", function()
    support.needs "headers"
    assert.equal(5, result(cl.program(source, {headers = headers}).kernels.k, 2.5))
    assert.equal(5, result(cl.link{cl.compile(source, {headers = headers})}.kernels.k, 2.5))
  end)

  it("names a header and its line in a build error", function()
    support.needs "headers"
    local problem = raises(function()
      cl.program('#include "bad.h"', {headers = {["bad.h"] = "\nconstant int x = missing;"}})
    end, "constant int x = missing;")
    assert.matches("%f[%w/]bad.h:2:", problem.log)
  end)

  it("is refused where the driver would ignore it", function()
    assert.matches("does not support headers from memory", support.output([[
      print(pcall(require "opencl".program, '#include "a.h"', {headers = {["a.h"] = ""}}))]],
      {env = {LUA_OPENCL_QUIRKS = "ignores_headers"}}))
  end)

  it("refuses what is no name or no text", function()
    for _, name in ipairs{"", "/a.h", "../a.h", 'a".h'} do
      raises(function() cl.program("", {headers = {[name] = ""}}) end, "relative file name")
    end
    raises(function() cl.program("", {headers = {["a.h"] = 1}}) end, "a.h", "string")
    raises(function() cl.program("", {headers = {"text"}}) end, "name in headers")
  end)
end)
