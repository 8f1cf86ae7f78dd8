local cl = require "opencl"
local array = require "opencl.array"
local support = require "spec.support"

-- numpy.result_type of each row's first type with each of the first row's.
local PROMOTED = [[
  bool   char   uchar  short  ushort int    uint   long   ulong  float  double
  char   char   short  short  int    int    long   long   double float  double
  uchar  short  uchar  short  ushort int    uint   long   ulong  float  double
  short  short  short  short  int    int    long   long   double float  double
  ushort int    ushort int    ushort int    uint   long   ulong  float  double
  int    int    int    int    int    int    long   long   double double double
  uint   long   uint   long   uint   long   uint   long   ulong  double double
  long   long   long   long   long   long   long   long   double double double
  ulong  double ulong  double ulong  double ulong  double ulong  double double
  float  float  float  float  float  double double double double float  double
  double double double double double double double double double double double]]

local function one(type)
  return array.ones(type, 1)
end

describe("type promotion", function()
  before_each(function() support.needs "fp64" end)

  it("follows NumPy for every pair of types", function()
    local words = {}
    for word in PROMOTED:gmatch "%a+" do words[#words + 1] = word end
    for i, want in ipairs(words) do
      local a, b = words[(i - 1) // 11 + 1], words[(i - 1) % 11 + 1]
      assert.equal(want, (one(a) * one(b)).type, a .. " * " .. b)
      assert.equal(want, array.where(one "int", one(a), one(b)).type)
      assert.equal("bool", one(a):lt(one(b)).type)
    end
  end)

  it("takes Lua numbers as weak", function()
    assert.same({"uchar", "float", "float", "double", "long", "bool"}, {
      (one "uchar" + 1).type, (1e300 * one "float").type, (one "float" + (1 << 40)).type,
      (one "uchar" + 1.0).type, (one "bool" + 1).type, (one "bool" & true).type})
    support.raises(function() return one "uchar" + 256 end, "uchar", 256)
    support.raises(function() return one "uint" - -1 end, "uint", -1)
  end)

  it("gives floats from /, ^ and the functions of analysis", function()
    assert.same({"double", "double", "float", "float", "double", "float", "int", "int"}, {
      (one "char" / one "char").type, (one "int" ^ 2).type, (one "float" / 2).type,
      one "short":sqrt().type, one "int":exp().type, array.hypot(one "short", one "ushort").type,
      one "int":floor().type, (one "int" // 2).type})
  end)

  it("widens sums, and averages integers in double", function()
    for type, want in pairs{bool = "long double", char = "long double", uint = "ulong double",
                            float = "float float"} do
      local x = array.zeros(type, {0, 0})
      assert.equal(want, x:sum(1).type .. " " .. x:var(1).type)
    end
  end)
end)

describe("double", function()
  it("gives way to float on a device without fp64", function()
    support.layer()
    assert.equal("float\tfloat\tfloat\tfloat\nfp64\tfp64\n1.5\t0.5", support.output [[
      require "spec.layer".pose "no_fp64"
      local array = require "opencl.array"
      local n = array.new("int", {1, 2})
      print((n / 2).type, (n + 0.5).type, (n + n:astype "float").type, n:sqrt().type)
      print(select(2, pcall(array.zeros, "double", 1)):match "fp64",
        select(2, pcall(n.astype, n, "double")):match "fp64")
      print(n:mean(), n:std())]])
  end)

  it("is in no kernel for floats, as a type or as a literal", function()
    if not cl.current_device().platform.version:find "PoCL" then
      pending "only PoCL can be asked to leave its sources behind"
    end
    local cache <close> = support.folder()
    support.output([[
      local array = require "opencl.array"
      local x = array.linspace("float", 1, 4, 4) + array.range("float", 0, 1.5, 0.5)
      local y = (x // 0.75 % 2.5):round() + x ^ 0.5 + x:sin() * x:cos():sign() + x:tan():clamp(0, 1)
      print((y * array.normal("float", 4)):mean())]],
      {env = {POCL_CACHE_DIR = cache.path, POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES = 1}})
    local pipe <close> = assert(io.popen(
      ("find %q -name '*.cl' -exec cc -E -P -x c {} +"):format(cache.path)))
    local code = pipe:read "a"
    assert.matches("void reduce", code)
    for _, pattern in ipairs{"double", "%d%.%d+%f[^%w]", "0x%xp%-?%d+%f[^%w]"} do
      assert.is_nil(code:match(pattern))
    end
  end)
end)
