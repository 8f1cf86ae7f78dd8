local array = require "opencl.array"
local cl = require "opencl"
local commands = require "spec.array.commands"
local support = require "spec.support"

local function needs_clblast()
  support.needs "speed"
  if not package.loadlib("libclblast.so.1", "*") then pending "CLBlast is not installed" end
end

-- Small whole numbers, so that every order of summing gives the same result.
local function matrix(random, rows, columns)
  return support.list(rows, function()
    return support.list(columns, function() return random(-9, 9) end)
  end)
end

local function product(a, b)
  return support.list(#a, function(i)
    return support.list(#b[1], function(j)
      local sum = 0
      for k = 1, #b do
        sum = sum + a[i][k] * b[k][j]
      end
      return sum
    end)
  end)
end

-- Each makes an array of these lengths, laid out in another way.
local LAYOUTS = {
  function(new, m, n) return new(m, n) end,
  function(new, m, n) return new(n, m):transpose() end,
  function(new, m, n) return new(m + 2, n + 3):slice({2, m + 1}, {3, n + 2}) end,
  function(new, m, n) return new(n + 1, m + 2):slice({2, n + 1}, {2, m + 1}):transpose() end,
  function(new, m, n) return new(2 * m, 2 * n):slice({1, -1, 2}, {1, -1, 2}) end,
  function(new, m, n) return new(m, n):slice({m, 1, -1}, true) end,
}

describe("matmul", function()
  local random = support.random(1)
  local function new(m, n) return array.new("float", matrix(random, m, n)) end

  local function check_layouts(m, k, n)
    for _, left in ipairs(LAYOUTS) do
      for _, right in ipairs(LAYOUTS) do
        local a, b = left(new, m, k), right(new, k, n)
        assert.same(product(a:totable(), b:totable()), a:matmul(b):totable())
      end
    end
  end

  it("multiplies matrices in every layout", function()
    needs_clblast()
    check_layouts(19, 21, 18)
  end)

  it("multiplies thin matrices in every layout", function()
    support.needs "speed"
    for _, size in ipairs{{5, 7, 2}, {2, 7, 5}, {1, 4, 6}, {6, 5, 1}, {6, 3, 7}, {1, 5, 1}} do
      check_layouts(table.unpack(size))
    end
  end)

  it("fuses a product with a vector with its operands and its use", function()
    local a, v = new(30, 8):eval(), new(1, 8)[1]:eval()
    local result = commands.expect(0, function() return (a + 1):matmul(2 * v) - 3 end)
    commands.expect(1, result.eval, result)
    assert.same((((a + 1) * (2 * v)):sum(2) - 3):totable(), result:totable())
  end)

  it("keeps the value that a thin product's operands had", function()
    local a, v = array.new("float", {{1, 2}, {3, 4}}), array.new("float", {1, 10})
    local result = a:transpose():matmul(v)
    a:assign(0)
    v:assign(a:matmul(v))
    assert.same({31, 42}, result:totable())
  end)

  it("takes a vector on either side, and gives a number for two", function()
    local a = array.new("float", {{1, 2, 3}, {4, 5, 6}})
    assert.same({-2, -2}, a:matmul(array.new("float", {1, 0, -1})):totable())
    assert.same({9, 12, 15}, array.new("float", {1, 2}):matmul(a):totable())
    assert.same({22, 29, 36}, a:slice(true, 2):matmul(a):totable())
    assert.equal(32, a[1]:matmul(a[2]))
  end)

  it("takes expressions, and promotes types", function()
    local a = array.new("float", {{1, 2}, {3, 4}})
    local result = (a + 1):matmul(array.new("short", {{1, 0}, {0, -1}}))
    assert.equal("float", result.type)
    assert.same({{2, -3}, {4, -5}}, result:totable())
  end)

  it("works in double precision", function()
    needs_clblast()
    support.needs "fp64"
    local a = array.new("double", {{1, 0x1p-40}, {2, 0x1p-45}})
    assert.same({1 + 0x1p-40, 2 + 0x1p-45}, a:matmul(array.new("float", {1, 1})):totable())
  end)

  it("multiplies along a long inner axis in every layout", function()
    needs_clblast()
    for _, size in ipairs{{3, 2003, 2}, {9, 8201, 8}, {40, 8201, 1}} do
      for i = 1, 2 do
        local a, b = LAYOUTS[i](new, size[1], size[2]), LAYOUTS[2 + i](new, size[2], size[3])
        assert.same(product(a:totable(), b:totable()), a:matmul(b):totable())
      end
    end
  end)

  it("keeps long float sums accurate", function()
    needs_clblast()
    -- One by one, these terms come to 1% too much.
    for _, width in ipairs{2, 9} do
      local tenths, ones = array.full("float", {1e6, width}, 0.1), array.ones("float", {1e6, width})
      support.close(1e5, tenths:transpose():matmul(ones):get(1, width), 2e-4)
    end
  end)

  it("is not spoilt by NaN in reused memory", function()
    needs_clblast()
    local a = new(4, 4)
    for _, b in ipairs{new(4, 1), new(4, 4)} do
      array.full("float", b.shape, 0 / 0):eval():release()
      assert.same(product(a:totable(), b:totable()), a:matmul(b):totable())
    end
  end)

  it("runs in order on an out-of-order queue", function()
    needs_clblast()
    support.needs "out_of_order"
    local _ <close> = cl.use(cl.queue{out_of_order = true})
    local a, b = matrix(random, 60, 50), matrix(random, 50, 60)
    local x = array.new("float", a)
    local result = x:matmul(array.new("float", b)):matmul(x)
    x:assign(0)
    assert.same(product(product(a, b), a), result:totable())
  end)

  it("gives zeros or nothing for empty arrays", function()
    local function zeros(m, n) return array.zeros("float", {m, n}) end
    assert.same({{0, 0}, {0, 0}}, zeros(2, 0):matmul(zeros(0, 2)):totable())
    assert.same({0, 2}, zeros(0, 3):matmul(zeros(3, 2)).shape)
  end)

  it("refuses what it cannot multiply", function()
    local a = new(2, 3)
    support.raises(function() a:matmul(new(4, 5)) end, 2, 3, 4, 5)
    support.raises(function() a:matmul(array.zeros("float", {3, 1, 1})) end, "3 axes")
    support.raises(function() a:matmul(2) end, "array")
    support.raises(function()
      array.zeros("int", {2, 2}):matmul(array.zeros("int", {2, 2}))
    end, "int", "astype")
    local foreign = cl.with(cl.context(), array.zeros, "float", {3, 2})
    support.raises(function() a:matmul(foreign) end, "context")
  end)

  it("says what to install where CLBlast does not load, and all else works", function()
    local folder <close> = support.folder()
    folder:write("libclblast.so.1", "not a library")
    local path = folder.path .. ":" .. (os.getenv "LD_LIBRARY_PATH" or "")
    local output = support.output([[
      local a = require "opencl.array".ones("float", {30, 30})
      print(select(2, pcall(a.matmul, a, a)), a:matmul(a[1])[1])]], {env = {LD_LIBRARY_PATH = path}})
    assert.matches("libclblast%-dev.*\t30%.0$", output)
  end)
end)

describe("a product whose padded operands outgrow the device", function()
  it("is made in parts", function()
    needs_clblast()
    -- Each row is padded to at least 16 columns, in three matrices.
    local layer, rows = support.layer(), 2e7
    local a = (array.range("int", 1, rows) % 1000):reshape{-1, 1} * array.new("float", {1, 2})
    a = a:astype "float":eval()
    cl.trim_memory()
    layer.cap(layer.bytes() + (1 << 30))
    local b = array.new("float", {{1, 0}, {3, 1}})
    local c = a:matmul(b)
    assert.same({{7, 2}, {6993, 1998}}, {c[1]:totable(), c[-2]:totable()})
    assert.is_true(c:slice(true, 2):eq(a:slice(true, 2)):all())
    assert.is_true(b:transpose():matmul(a:transpose()):eq(c:transpose()):all())
  end)
end)
