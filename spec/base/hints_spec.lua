local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

local function hint(object, key)
  local message = support.raises(function() return object[key] end, "has no field")
  return message:match "has no field '.-'; (.*)"
end

describe("the hint for a missing name", function()
  it("knows NumPy's and PyOpenCL's names", function()
    local x, buffer = array.new("int", {1}), cl.buffer("int", 1)
    assert.same({"use :conj()", "use :reshape{-1}", "use .type", "use :clamp", "use :asin"},
      {hint(x, "conjugate"), hint(x, "flatten"), hint(x, "dtype"), hint(array, "clip"),
        hint(array, "arcsin")})
    assert.same({"use .byte_size", "use .devices", "use cl.buffer(type, data)"},
      {hint(buffer, "nbytes"), hint(cl.platforms()[1], "get_devices"), hint(cl, "Buffer")})
    assert.matches("vector_norm", hint(array.linalg, "norm"))
    assert.matches("array.range", hint(array, "arange"))
  end)

  it("finds a program's kernel", function()
    assert.equal("its kernel is .kernels.saxpy", hint(support.common().saxpy.program, "saxpy"))
  end)

  it("mends a slip of the fingers", function()
    local x = array.new("int", {1})
    for typed, meant in pairs{shpae = "shape", Sum = "sum", reshap = "reshape", toTable = "totable",
                              transpoze = "transpose", maen = "mean", cumsumm = "cumsum"} do
      assert.equal(("did you mean '%s'?"):format(meant), hint(x, typed))
    end
  end)

  it("is silent in doubt", function()
    local x = array.new("int", {1})
    local keys = "k sinc kron mode ptp convolve"
    for key in keys:gmatch "%a+" do
      assert.same({}, {[key] = hint(x, key)})
    end
    assert.is_nil(hint(support.common().saxpy.program, "k"))
    assert.same({}, {cl.no_such_thing, array.no_such_thing, array[1]})
  end)

  it("names only what exists, and hides nothing that does", function()
    local members, count = {}, 0
    for _, class in pairs(support.classes()) do
      for name in pairs(class) do members[name] = true end
    end
    for _, module in ipairs{cl, array} do
      for name in pairs(module) do members[name] = true end
    end
    local lines = require "spec.docs.listing" "find src -name '*.c' -exec cat {} +"
    local code = table.concat(lines, "\n")
    for rows in code:gmatch "struct lcl_hint [%w_]+%[%] = (%b{})" do
      for name in rows:gsub("kernels%.name", "kernels"):gmatch "[.:](%a[%w_]*)" do
        assert(members[name], name)
        count = count + 1
      end
    end
    assert.is_true(count > 100)
    for names in support.read_file "src/array/api/hints.c":gmatch '{"([%w_ ]+)"' do
      for name in names:gmatch "%S+" do assert.is_nil(rawget(array, name), name) end
    end
  end)
end)
