local array = require "opencl.array"
local cl = require "opencl"
local commands = require "spec.array.commands"
local support = require "spec.support"

local function has_openblas()
  local device = cl.current_device()
  return device.type == "cpu" and device.execution_capabilities.native_kernel
    and not (os.getenv "LUA_OPENCL_ARRAY_STYLE" or ""):find "gpu"
    and support.output [[print(package.loadlib("libopenblas.so.0", "*"))]] == "true"
end

local function needs_openblas()
  support.needs "speed"
  if not has_openblas() then pending "products do not go to OpenBLAS here" end
end

local function needs_clblast()
  support.needs "speed"
  if not package.loadlib("libclblast.so.1", "*") then pending "CLBlast is not installed" end
end

local function needs_library()
  if not has_openblas() then needs_clblast() end
end

-- The environment of a child in which these libraries do not load.
local function without(folder, ...)
  for _, name in ipairs{...} do folder:write(name, "not a library") end
  return {LD_LIBRARY_PATH = folder.path .. ":" .. (os.getenv "LD_LIBRARY_PATH" or "")}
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

  it("multiplies matrices in every layout #library", function()
    needs_library()
    check_layouts(19, 21, 18)
  end)

  it("multiplies thin matrices in every layout #library", function()
    support.needs "speed"
    for _, size in ipairs{{5, 9, 2}, {2, 9, 5}, {1, 9, 6}, {6, 5, 1}, {6, 3, 17}, {1, 5, 1}} do
      check_layouts(table.unpack(size))
    end
  end)

  local function stack(count, m, n) return new(count * m, n):reshape{count, m, n} end

  local function check_stacks(m, k, n)
    local a, b = stack(6, m, k):reshape{2, 3, m, k}, stack(3, n, k):transpose{1, 3, 2}
    local backwards = b:slice{3, 1, -1}
    for _, pair in ipairs{{a, b}, {a, b[1]}, {a[1][1], backwards}, {a:slice(true, {2, 2}), b}} do
      local x, y = table.unpack(pair)
      local got = x:matmul(y)
      got = got:reshape{-1, m, n}:totable()
      x, y = x:reshape{-1, m, k}:totable(), y:reshape{-1, k, n}:totable()
      assert.equal(#x == 2 and 6 or math.max(#x, #y), #got)
      for i = 1, #got do
        local left = x[#x == 2 and (i + 2) // 3 or math.min(i, #x)]
        assert.same(product(left, y[(i - 1) % #y + 1]), got[i])
      end
    end
  end

  it("multiplies stacks, and broadcasts them", function()
    if has_openblas() or cl.current_device().type == "gpu" then check_stacks(19, 21, 18) end
    check_stacks(2, 3, 1)
  end)

  it("multiplies integers in their own type", function()
    local a = array.new("char", {{100, 3}, {-7, 1}})
    local result = a:matmul(a)
    assert.same({"char", {{-5, 47}, {61, -20}}}, {result.type, result:totable()})
  end)

  it("multiplies integers and stacks by tiles on a GPU", function()
    if cl.current_device().type == "cpu" and not os.getenv "LUA_OPENCL_ARRAY_STYLE" then
      local result = support.run('require "busted.runner"{standalone = false}', {
        args = {"--filter=by tiles", "spec/array/matmul_spec.lua"},
        env = {LUA_OPENCL_ARRAY_STYLE = "gpu"}, timeout = 200,
      })
      return assert.matches("%f[%d]1 passed, 0 failed", result.stdout .. result.stderr)
    end
    local cases = {{"int", 1, 19, 21, 18}, {"char", 3, 20, 9, 24}}
    if support.has "speed" then
      cases[3], cases[4] = {"long", 1, 70, 33, 131}, {"int", 140, 120, 17, 128}
      if not cl.current_device().quirks.short_loops then cases[5] = {"cfloat", 3, 19, 21, 17} end
    end
    for _, case in ipairs(cases) do
      local type, count, m, k, n = table.unpack(case)
      local function make(rows, columns)
        local x = array.integers("int", {count, rows, columns}, -99, 99)
        if type == "cfloat" then return array.complex(x:astype "float", x:flip():astype "float") end
        return (x:astype(type) * (type == "char" and 1 or 1000003)):eval()
      end
      for _, pair in ipairs{{make(m, k), make(k, n)}, {make(k, m).mT, make(n, k).mT}} do
        local a, b = table.unpack(pair)
        local want = (a[{"...", array.newaxis}] * b[{true, array.newaxis}]):sum(3):astype(type)
        assert.is_true(a:matmul(b):eq(want):all(), type)
      end
    end
  end)

  it("fuses a product with a vector with its operands and its use", function()
    local a, v = new(30, 8):eval(), new(1, 8)[1]:eval()
    local result = commands.expect(0, function() return (a + 1):matmul(2 * v) - 3 end)
    commands.expect(1, result.eval, result)
    assert.same((((a + 1) * (2 * v)):sum(2) - 3):totable(), result:totable())
  end)

  it("shares the pass that stores a matrix with a vector's product with it", function()
    local output = support.output([[
      local array = require "opencl.array"
      local a = array.new("float", ("\0"):rep(4 * 2000 * 2000), {2000, 2000})
      local updated = a + a
      array.eval(updated, a[1]:matmul(updated))]], commands.on_stub "gpu 4096 256")
    assert.matches("^2 launches", output)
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

  it("works in double precision #library", function()
    needs_library()
    support.needs "fp64"
    local a = array.new("double", {{1, 0x1p-40}, {2, 0x1p-45}})
    assert.same({1 + 0x1p-40, 2 + 0x1p-45}, a:matmul(array.new("float", {1, 1})):totable())
    local fine = new(20, 20):astype "double" + 0x1p-30
    local b = new(20, 20)
    assert.same(product(fine:totable(), b:totable()), fine:matmul(b):totable())
  end)

  it("multiplies along a long inner axis in every layout #library", function()
    needs_library()
    for _, size in ipairs{{3, 2003, 2}, {19, 8201, 18}, {40, 8201, 1}} do
      for i = 1, 2 do
        local a, b = LAYOUTS[i](new, size[1], size[2]), LAYOUTS[2 + i](new, size[2], size[3])
        assert.same(product(a:totable(), b:totable()), a:matmul(b):totable())
      end
    end
  end)

  it("keeps long float sums accurate #library", function()
    needs_library()
    -- One by one, these terms come to 1% too much.
    for _, width in ipairs{2, 19} do
      local tenths, ones = array.full("float", {1e6, width}, 0.1), array.ones("float", {1e6, width})
      support.close(1e5, tenths:transpose():matmul(ones):get(1, width), 2e-4)
    end
  end)

  it("is not spoilt by NaN in reused memory", function()
    needs_library()
    local a = new(20, 20)
    for _, b in ipairs{new(20, 1), new(20, 20)} do
      array.full("float", b.shape, 0 / 0):eval():release()
      assert.same(product(a:totable(), b:totable()), a:matmul(b):totable())
    end
  end)

  it("runs in order on an out-of-order queue #library", function()
    needs_library()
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
    support.raises(function() a:matmul(array.zeros("float", {})) end, "operand 2", "no axes")
    support.raises(function()
      array.zeros("float", {4, 2, 2}):matmul(array.zeros("float", {5, 2, 2}))
    end, "broadcast", 4, 5)
    support.raises(function() a:matmul(2) end, "array")
    local foreign = cl.with(cl.context(), array.zeros, "float", {3, 2})
    support.raises(function() a:matmul(foreign) end, "context")
  end)

  it("multiplies large matrices of odd sizes, narrow ones too", function()
    needs_library()
    if cl.current_device().type == "cpu" then needs_openblas() end
    for _, type in ipairs{"float", support.has "fp64" and "double" or nil} do
      for _, size in ipairs{{1001, 777, 903}, {4099, 5001, 31}, {30, 301, 70001}} do
        local m, k, n = table.unpack(size)
        local a, b = array.integers("int", {m, k}, -3, 3), array.integers("int", {k, n}, -3, 3)
        local weights = array.integers("long", n, 1, 1000)
        -- Exact, and changed by any wrong element.
        local want = (a * (b * weights):sum(2)):sum(2)
        local c = a:astype(type):matmul(b:astype(type))
        assert.is_true((c:astype "long" * weights):sum(2):eq(want):all())
      end
    end
  end)

  it("multiplies parts of one array, which a kernel has had a part of", function()
    needs_library()
    local x = new(64, 32):eval()
    local program = cl.program "kernel void clear(global float *x) { x[get_global_id(0)] = 0; }"
    program.kernels.clear:run(32, x[33])
    local top, bottom = x:slice{1, 32}, x:slice{33, 64}
    for _, pair in ipairs{{top, bottom}, {bottom, top}, {x:transpose(), x}} do
      assert.same(product(pair[1]:totable(), pair[2]:totable()), pair[1]:matmul(pair[2]):totable())
    end
  end)

  it("is queued behind a closed gate, and sees what is written there", function()
    needs_library()
    local a, gate = new(20, 20):eval(), cl.user_event()
    a:matmul(a)
    a.buffer:enqueue_fill(2, {after = gate, queue = cl.queue()})
    local result = a:matmul(a)
    support.raises(function() result:get(1, 1) end, "closed gate")
    gate:complete()
    assert.same({80, 80}, {result:min(), result:max()})
  end)

  it("says what to install where no library loads, and all else works", function()
    local folder <close> = support.folder()
    local output = support.output([[
      local a = require "opencl.array".ones("float", {30, 30})
      print(select(2, pcall(a.matmul, a, a)), a:matmul(a[1])[1])]],
      {env = without(folder, "libclblast.so.1", "libopenblas.so.0")})
    assert.matches("libclblast%-dev.*\t30%.0$", output)
    if has_openblas() then assert.matches("libopenblas%-dev", output) end
  end)

  describe("on a CPU", function()
    it("calls OpenBLAS once, with no build and no copy", function()
      needs_openblas()
      local layer, a = support.layer(), new(40, 30):eval()
      local before = layer.calls "clEnqueueNativeKernel"
      local counts = commands.count(a.matmul, a:slice({2, 31}, {3, 22}):transpose(), a:slice{1, 30})
      assert.same({1, 0, 0}, {counts.kernel, counts.transfer, counts.build})
      assert.equal(before + 1, layer.calls "clEnqueueNativeKernel")
    end)

    it("shares a long stack among threads", function()
      needs_openblas()
      local a, b = stack(1001, 19, 21), stack(1001, 21, 18)
      local got = a:matmul(b)
      for _, i in ipairs{1, 500, 501, 1001} do
        assert.same(product(a[i]:totable(), b[i]:totable()), got[i]:totable())
      end
    end)

    it("falls back on CLBlast", function()
      needs_openblas()
      needs_clblast()
      local folder <close> = support.folder()
      local result = support.run('require "busted.runner"{standalone = false}', {
        args = {"--tags=library", "spec/array/matmul_spec.lua"},
        env = without(folder, "libopenblas.so.0"), timeout = 200,
      })
      assert.matches("%f[%d][67] passed, 0 failed", result.stdout .. result.stderr)
    end)

    it("hands back no product of which a command failed", function()
      needs_openblas()
      local layer, a = support.layer(), new(20, 20):eval()
      for _, out_of_order in ipairs{false, support.has "out_of_order"} do
        local _ <close> = cl.use(cl.queue{out_of_order = out_of_order})
        for _, fail in ipairs{layer.fail_command, layer.fail_call} do
          for _, case in ipairs{{1, "Fill"}, {1, "Map"}, {3, "Map"}, {1, "Native"}} do
            fail(case[1], {call = "clEnqueue" .. case[2], code = -59})
            support.raises(function()
              a.buffer:enqueue_fill(1)
              a:matmul(a):totable()
            end)
            pcall(cl.finish)
          end
        end
        assert.equal(20, a:assign(1):matmul(a):get(20, 20))
      end
    end)

    it("survives a fork and an exit while OpenBLAS works, and leaves it no setting", function()
      needs_openblas()
      assert.equal("nil\t1000.0", support.output([[
        local array, process = require "opencl.array", require "spec.process"
        local a, c = array.ones("float", {1000, 1000}):eval(), nil
        for _ = 1, 10 do
          c = a:matmul(a)
          local later = process.now() + 0.003
          repeat until process.now() > later
          local child = process.fork()
          if child == 0 then os.exit(0) end
          process.wait(child)
        end
        print(os.getenv "OPENBLAS_THREAD_TIMEOUT", c:min())
        a:matmul(a)
        os.exit(0)]], {env = {TEST_LAYER_REPORT = false, OPENBLAS_THREAD_TIMEOUT = false}}))
    end)
  end)
end)

describe("a product whose padded operands outgrow the device", function()
  it("is made in parts #library", function()
    needs_library()
    -- Each row is padded to at least 16 columns, in three matrices.
    local layer, rows = support.layer(), 8e6
    local a = (array.range("int", 1, rows) % 1000):reshape{-1, 1} * array.range("int", 1, 9)
    a = a:astype "float":eval()
    cl.trim_memory()
    layer.cap(layer.bytes() + (5 << 28))
    local b = array.range("int", 1, 9):reshape{9, 1}:le(array.range("int", 1, 9)):astype "float"
    local c = a:matmul(b)
    assert.same({3, 44955}, {c:get(1, 2), c:get(-2, 9)})
    assert.is_true(c:slice(true, 1):eq(a:slice(true, 1)):all())
    assert.is_true(b:transpose():matmul(a:transpose()):eq(c:transpose()):all())
  end)
end)
