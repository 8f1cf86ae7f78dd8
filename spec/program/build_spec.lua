local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

-- What a program's `value` kernel stores.
local function value_of(program)
  local out = cl.buffer("int", 1)
  program.kernels.value(1, out)
  return out:read()[1]
end

local function storing(expression)
  return "kernel void value(global int *out) { *out = " .. expression .. "; }\n"
end

describe("a program", function()
  for how, make in pairs{
    built = cl.program,
    linked = function(source) return cl.link{cl.compile(source)} end,
  } do
    it("that is " .. how .. " may have kernels with no parameters beside others", function()
      local program = make[[
        typedef int whole;
        kernel void none(void) {}
        kernel void empty() {}
        kernel void value(global whole *out) { *out = 7; }]]
      local kernels = program.kernels
      assert.same({0, 0, 1}, {kernels.none.arity, kernels.empty.arity, kernels.value.arity})
      assert.equal("complete", kernels.none:run(1).status)
      assert.equal(7, value_of(program))
      raises(function() kernels.value(1, cl.buffer("float", 1)) end, "float", "int")
    end)
  end

  it("has kernels by name", function()
    local program, names = support.common().add.program, {}
    for name, kernel in pairs(program.kernels) do
      assert.equal(name, kernel.name)
      names[#names + 1] = name
    end
    table.sort(names)
    assert.same({"add", "blend", "saxpy", "slow_store", "total"}, names)
    raises(function() return program.kernels.axpy end, "'axpy'", "saxpy", "blend")
  end)

  it("is built from a list of sources, with options and defines that stay text", function()
    assert.equal(1 + 20 + 300 + 4000 + 50000 + 600000, value_of(cl.program({
      "\239\187\191int one(void) { return 1; } // no line end",
      "\239\187\191" .. storing "one() + A + SUM + FLAG * 4000 + (HALF + sizeof(TEXT)) * 100000",
      "#ifdef OFF\n#error false defines nothing\n#endif",
    }, {
      options = "-D A=20 -cl-mad-enable",
      defines = {SUM = "100 + 200", FLAG = true, HALF = 0.5, TEXT = '"a -Db"', OFF = false},
    })))
  end)

  it("keeps warnings in its log", function()
    support.needs "warnings"
    require "opencl.array".range("int", 1, 2):cumsum():eval() -- its options must not linger
    local program = cl.program("#warning mind the gap " .. os.time() .. "\n" .. storing "1")
    assert.matches("mind the gap", program.log)
  end)

  it("refuses what would crash or mislead the driver", function()
    for _, options in ipairs{"-D", "-I", "-cl-mad-enable -D ", "-DA\0"} do
      assert.is_string(raises(function() cl.program("", {options = options}) end, "option"))
    end
    raises(function() cl.program("", {defines = {["A B"] = 1}}) end, "A B")
    raises(function() cl.program("", {defines = {A = {}}}) end, "table")
    raises(function() cl.program("", {types = {"float"}}) end, "struct")
    raises(function() cl.program(42) end, 42)
    raises(function() cl.program{"", 42} end, 42)
    raises(function() cl.program "kernel void a() {}\0kernel void b() {}" end, {"zero", "NUL"})
    raises(function() cl.program("", {options = "-no-such-option"}) end, "-no-such-option")
  end)
end)

describe("a build error", function()
  it("gives the Lua file's own line for a literal, and quotes it", function()
    local line = debug.getinfo(1).currentline + 4
    raises(function()
      cl.program([[
        kernel void k(global int *x) {
          *x = undeclared + 1;
        }]], {defines = {A = 1}, types = {cl.struct("S", {{"a", "int"}})}})
    end, "build_spec.lua:" .. line .. ":", "*x = undeclared + 1;")
  end)

  it("gives the name and line of a source made at run time", function()
    local source = ("\n"):rep(6) .. storing "undeclared"
    raises(function() cl.program(source, {name = "generated.cl", defines = {A = 1}}) end,
      "generated.cl:7:", "*out = undeclared")
  end)

  it("gives the file and line of a source file or header", function()
    local folder <close> = support.folder()
    local path = folder:write("main.cl", '\r\n#include "broken.h"\r\n' .. storing "undeclared")
    folder:write("broken.h", "\n\n\n\nint f(void) { return unknown; }\n")
    raises(function() cl.program_file(path) end, "main.cl:3:", "broken.h:5:", "return unknown;")
  end)
end)

describe("a program file", function()
  it("builds with a BOM and CRLF, in a folder with spaces and accents", function()
    local folder <close> = support.folder()
    local function windows(name, text)
      return folder:write(name, "\239\187\191" .. text:gsub("\n", "\r\n"))
    end
    local path = windows("mes données/noyau été.cl",
      '#include "près.h"\n#include <far.h>\n' .. storing "NEAR + \\\nFAR + DEEP")
    windows("mes données/près.h", '#define NEAR 1\n#include "sub/deep.h"\n')
    windows("mes données/sub/deep.h", "#define DEEP 300\n")
    windows("l'autre dossier/far.h", "#define FAR 20\n")
    local includes = {folder.path .. "/l'autre dossier"}
    assert.equal(321, value_of(cl.program_file(path, {includes = includes})))
  end)

  it("sees an edited header at the next build", function()
    local folder <close> = support.folder()
    local path = folder:write("main.cl", '#include "n.h"\n' .. storing "N")
    for n = 1, 2 do
      folder:write("n.h", "#define N " .. n)
      assert.equal(n, value_of(cl.program_file(path)))
    end
  end)

  it("is named when it cannot be read", function()
    raises(function() cl.program_file "no/such.cl" end, "no/such.cl", "No such file")
    raises(function() cl.program_file "spec" end, "spec", "directory")
    raises(function() cl.program_file "/dev/zero" end, "too large")
  end)
end)

describe("separate compilation", function()
  it("links parts into a program whose arguments are checked", function()
    local library = cl.compile("int triple(int x) { return FACTOR * x; }", {defines = {FACTOR = 3}})
    local main = cl.compile [[
      typedef int whole;
      int triple(int);
      kernel void value(global whole *out) { *out = triple(14); }]]
    local program = cl.link{main, library}
    assert.equal(42, value_of(program))
    raises(function() program.kernels.value(1, cl.buffer("float", 1)) end, "float")
    raises(function() return main.kernels.value end, "link")
    raises(function() cl.link{} end)
    raises(function() cl.link{main, "source"} end, 2)
  end)

  it("reports errors as a build does", function()
    local problem = raises(function() cl.compile "int f(void) { return nope; }" end, "nope")
    assert.equal("clCompileProgram", problem.call)
  end)
end)
