local array = require "opencl.array"
local cl = require "opencl"
local commands = require "spec.array.commands"
local support = require "spec.support"

local linalg = array.linalg

local function floats(values) return array.new("float", values) end

local function zeros(...) return array.zeros("float", {...}) end

local function close(want, got) support.close(want, got:totable(), 1e-4) end

describe("products", function()
  it("sum over the axes that they are given", function()
    local a, v = floats{{1, 2, 3}, {4, 5, 6}}, floats{1, 0, -1}
    assert.same({3, 2}, a:matrix_transpose().shape)
    assert.same({-2, -2}, a:vecdot(v):totable())
    assert.same({-2, -2}, v:tensordot(a, {axes = {{1}, {-1}}}):totable())
    assert.same({2, 91}, {v:vecdot(v), a:tensordot(a)})
  end)

  it("conjugate the first of two complex vectors", function()
    local z = array.new("cfloat", {{re = 1, im = 2}, {re = 0, im = 3}})
    local square = z:vecdot(z)
    assert.same({14, 0}, {square.re, square.im})
  end)

  it("refuse shapes that do not fit", function()
    support.raises(function() zeros(3):matrix_transpose() end, "{3}", "matrix")
    support.raises(function() zeros(2, 3):vecdot(zeros(2, 1)) end, "{2, 3}", "{2, 1}", "axis -1")
    support.raises(function() zeros(2, 3):vecdot(zeros(3), 1) end, "axis 1")
    support.raises(function() zeros(2, 3):tensordot(zeros(3, 2)) end, "axis 1", "differ")
    support.raises(function() zeros(2):tensordot(zeros(2), {axes = {{1}, {}}}) end, "axes", 1, 0)
    support.raises(function() linalg.tensordot(1, zeros(2)) end, "operand 1", "array")
    support.raises(function() linalg.cross(zeros(2), zeros(2)) end, 2, 3)
    support.raises(function() linalg.outer(zeros(2), zeros(2, 2)) end, "operand 2", "vector")
    support.raises(function() linalg.matrix_norm(zeros(2, 2), {ord = 3}) end, "ord", "fro")
    support.raises(function() linalg.matrix_power(zeros(2, 2), 0.5) end, "exponent")
  end)
end)

describe("factorisations", function()
  before_each(function()
    if not package.loadlib("liblapack.so.3", "*") then pending "LAPACK is not installed" end
  end)

  it("solve and invert a matrix that is not symmetric, and leave it as it was", function()
    local a = floats{{1, 2}, {3, 4}}
    close({{-2, 1}, {1.5, -0.5}}, linalg.inv(a))
    close({1, -1}, linalg.solve(a, floats{-1, -1}))
    support.close({-2, -1, math.log(2)}, {linalg.det(a), linalg.slogdet(a)})
    assert.same({1, 1}, linalg.det(a, {keep = true}).shape)
    assert.same({{1, 2}, {3, 4}}, a:totable())
  end)

  it("read one triangle", function()
    local a = floats{{4, 0 / 0}, {2, 10}}
    close({{2, 0}, {1, 3}}, linalg.cholesky(a))
    close({7 - math.sqrt(13), 7 + math.sqrt(13)}, linalg.eigvalsh(a))
    close({{2, 1}, {0, 3}}, linalg.cholesky(floats{{4, 2}, {0 / 0, 10}}, {upper = true}))
  end)

  it("give the factors of a tall matrix", function()
    local a = floats{{0, 2}, {3, 0}, {4, 0}}
    local q, r = linalg.qr(a)
    close({{-5, 0}, {0, 2}}, r)
    close({{0, 1}, {-0.6, 0}, {-0.8, 0}}, q)
    local u, s, vh = linalg.svd(a)
    close({5, 2}, s)
    support.close({0.8, 2}, {u:get(3, 1) * vh:get(1, 1), 2 * u:get(1, 2) * vh:get(2, 2)})
  end)

  it("work on complex numbers", function()
    local i = {re = 0, im = 1}
    local det = linalg.det(array.new("cfloat", {{1, i}, {2, 3}}))
    support.close({3, -2}, {det.re, det.im})
    local values = linalg.eigvalsh(array.new("cfloat", {{2, 0}, {i, 2}}))
    assert.equal("float", values.type)
    close({1, 3}, values)
  end)

  it("find a determinant whose first factors overflow", function()
    support.needs "fp64"
    local a = array.new("double", {{1e300, 0, 0}, {0, 1e300, 0}, {0, 0, -1e-300}})
    support.close(-1e300, linalg.det(a))
    a:set(3, 3, 1e300)
    support.close({math.huge, 1, 900 * math.log(10)}, {linalg.det(a), linalg.slogdet(a)})
  end)

  it("take empty matrices", function()
    assert.same({1, 1}, linalg.det(zeros(2, 0, 0)):totable())
    assert.same({2^40, 0, 0}, linalg.inv(zeros(2^40, 0, 0)).shape)
    assert.same({{1, 0}, {0, 1}}, select(3, linalg.svd(zeros(0, 2))):totable())
  end)

  it("say which matrix is at fault, and why", function()
    local stack = floats{{{{1, 0}, {0, 1}}}, {{{1, 2}, {2, 4}}}}
    support.raises(function() linalg.inv(stack) end, "matrix {2, 1}", "singular")
    support.raises(function() linalg.solve(stack[2][1], floats{1, 1}) end, "the matrix is singular")
    support.raises(function() linalg.cholesky(stack) end, "{2, 1}", "positive definite")
    assert.same({0, 0, -math.huge}, {linalg.det(stack[2][1]), linalg.slogdet(stack[2][1])})
  end)

  it("refuse what LAPACK would complain of", function()
    local good = floats{{1, 0}, {0, 1}}
    for _, value in ipairs{0 / 0, -math.huge} do
      local bad = floats{{1, 0}, {value, 1}}
      for _, name in ipairs{"eigh", "eigvalsh", "svd", "svdvals", "pinv", "matrix_rank"} do
        support.raises(function() linalg[name](bad) end, name, "NaN or an infinity")
      end
      support.raises(function() linalg.lstsq(good, bad[2]) end, "right-hand side")
    end
    support.raises(function() linalg.inv(zeros(0, 46341, 46341)) end, "too large", 2147483647)
    support.raises(function() linalg.eigh(zeros(0, 19000, 19000)) end, "too large")
  end)

  it("check their arguments", function()
    local a = zeros(2, 2)
    support.raises(function() linalg.inv(zeros(2, 3)) end, "{2, 3}", "square")
    support.raises(function() linalg.det{{1}} end, "array", "table")
    support.raises(function() linalg.solve(a, zeros(3)) end, "operand 2", "{3}", 2)
    support.raises(function() linalg.solve(zeros(3, 2, 2), zeros(4, 2, 2)) end, "broadcast")
    support.raises(function() linalg.qr(a, {mode = "r"}) end, "reduced")
    support.raises(function() linalg.lstsq(a, a, {rtol = -1}) end, "rtol")
    local foreign = cl.with(cl.context(), zeros, 2)
    support.raises(function() linalg.solve(a, foreign) end, "context")
  end)

  it("work on a large stack in a CPU's own memory, and can fail there", function()
    local stack = array.full("float", {100000, 1, 1}, 4):eval()
    assert.equal(2, linalg.cholesky(stack):get(-1, 1, 1))
    local device = cl.current_device()
    if device.type == "cpu" and device.execution_capabilities.native_kernel
      and not os.getenv "LUA_OPENCL_ARRAY_STYLE" then
      assert.equal(1, commands.count(linalg.cholesky, stack).transfer) -- which saves the input
    end
    stack:set(99999, 1, 1, -1)
    support.raises(function() linalg.cholesky(stack) end, "{99999}")
    assert.equal(4, stack:get(1, 1, 1))
  end)

  it("do not wait for a closed gate", function()
    for _, count in ipairs{1, 100000} do
      local stack, gate = zeros(count, 1, 1):eval(), cl.user_event()
      stack.buffer:enqueue_fill(2, {after = gate, queue = cl.queue()})
      support.raises(function() linalg.inv(stack) end, "closed gate")
      gate:complete()
      assert.equal(0.5, linalg.inv(stack):get(-1, 1, 1))
    end
  end)

  it("say what to install where LAPACK does not load", function()
    local folder <close> = support.folder()
    folder:write("liblapack.so.3", "not a library")
    assert.matches("array.linalg.det: .*LAPACK.*liblapacke%-dev", support.output([[
      local array = require "opencl.array"
      print(select(2, pcall(array.linalg.det, array.new("float", {{1}}))))]],
      {env = {LD_LIBRARY_PATH = folder.path .. ":" .. (os.getenv "LD_LIBRARY_PATH" or "")}}))
  end)
end)
