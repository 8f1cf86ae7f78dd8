local array = require "opencl.array"
local cl = require "opencl"
local commands = require "spec.array.commands"
local helpers = require "spec.array.scan_support"
local support = require "spec.support"

local check = helpers.check

local UPDATES = {
  put = function(_, _, value) return value end,
  add_at = function(type, old, value)
    if type == "bool" then return old or value end
    return helpers.wrap(type, old + value)
  end,
}

-- A third of the indices are the same, and half count from the end.
local function check_scatter(method, type, shape, count, random)
  local x, want = helpers.random_array(type, shape, random)
  local amounts, values = helpers.random_array(type, {count, shape[2]}, random)
  local rows, inner = shape[1], shape[2] or 1
  local indices = support.list(count, function(i)
    local row = random(3) == 1 and rows // 2 + 1 or random(rows)
    for column = 1, inner do
      local at = (row - 1) * inner + column
      want[at] = UPDATES[method](type, want[at], values[(i - 1) * inner + column])
    end
    return row - i % 2 * (rows + 1)
  end)
  assert.equal(x, x[method](x, indices, amounts))
  check(type, shape, want, x)
end

for _, method in ipairs{"put", "add_at"} do
  describe(method, function()
    local types = method == "put" and helpers.types "float"
      or helpers.types("float", "char", "bool")
    for seed, type in ipairs(types) do
      it("updates " .. type .. " as a loop in Lua does", function()
        local random, long = support.random(seed), helpers.long()
        for _, sizes in ipairs{{5, 0}, {1, 1}, {5000, 30}, {13, long}, {long, long}} do
          check_scatter(method, type, {sizes[1]}, sizes[2], random)
        end
      end)
    end

    it("updates whole rows #variants", function()
      local random, count = support.random(20), helpers.long() // 3
      for _, sizes in ipairs{{900, 9}, {7, count}, {count, count}} do
        check_scatter(method, "long", {sizes[1], 3}, sizes[2], random)
      end
    end)

    it("updates a strided view, and nothing between its elements #layouts", function()
      local random, long = support.random(22), helpers.long() // 6
      local views = {
        function(x) return x:slice({-1, 1, -1}, 2, 3) end,
        function(x) return x:slice(true, {2, 1, -1}, {1, 3, 2}):transpose{1, 3, 2} end,
      }
      for _, sizes in ipairs{{9, 3}, {long, 20}, {5, 6 * long}, {long, long}} do
        for _, view in ipairs(views) do
          local x = helpers.random_array("float", {sizes[1], 2, 3}, random):eval()
          local want, packed = x:copy():eval(), view(x):copy():eval()
          local indices = array.new("int", support.list(sizes[2], function()
            return random(sizes[1])
          end))
          local values = (packed:take(indices) + array.range("float", 1, #indices):reshape(
            #packed.shape == 1 and {-1} or {-1, 1, 1}) % 7):eval()
          view(want):assign(array[method](packed, indices, values))
          array[method](view(x), indices, values)
          assert.is_true(x:eq(want):all())
        end
      end
    end)

    it("changes one element of a column without copying it", function()
      local x, index = array.zeros("float", {1000, 4}):eval(), array.new("int", {7}):eval()
      local beside = x:slice(true, 3) + 1
      commands.expect(1, array[method], x:slice(true, 2), index, 5)
      assert.same({5, 5, 1000}, {x:get(7, 2), x:sum(), beside:sum()})
    end)

    it("leaves the target as it was after a bad index", function()
      for _, count in ipairs{3, helpers.long()} do
        local x, values = helpers.random_array("float", {4}, support.random(21))
        for _, bad in ipairs{0, 5, -5, (1 << 32) + 1} do
          local indices = array.full("long", count, 2):eval()
          indices[-1] = bad
          support.raises(function() x[method](x, indices, array.full("float", count, 1):eval()) end,
            "indices", tostring(bad), 4)
          check("float", {4}, values, x)
        end
      end
    end)

    it("refuses values that do not fit", function()
      local x = array.zeros("char", {4, 2})
      support.raises(function() x[method](x, {1, 2, 3}, {1, 2, 3}) end, "{3}", "{3, 2}")
      support.raises(function() x[method](x, {1}, 200) end, "values", 200)
      support.raises(function() x[method](x, {1}) end, "values")
    end)
  end)
end

describe("scattering", function()
  it("broadcasts a number", function()
    check("float", {3}, {2, 0, 4}, array.zeros("float", 3):add_at({3, 1, 3}, 2))
  end)

  it("counts from the end with indices narrower than long", function()
    check("float", {3}, {0, 2, 2}, array.zeros("float", 3):add_at(array.new("int", {-1, 2}), 2))
  end)

  it("goes along any axis #layouts", function()
    local random, count = support.random(23), helpers.long() // 3
    for _, rows in ipairs{7, count} do
      local x, want = helpers.random_array("float", {3, rows}, random)
      local amounts, values = helpers.random_array("float", {3, count}, random)
      local indices = support.list(count, function(i)
        local row = random(rows)
        for slab = 0, 2 do
          want[slab * rows + row] = math.min(want[slab * rows + row], values[slab * count + i])
        end
        return row
      end)
      check("float", {3, rows}, want, x:min_at(indices, amounts, 2))
    end
  end)

  it("keeps the greatest, or NaN from either side", function()
    local x = array.new("float", {0 / 0, 1, -math.huge, 5})
    local got = x:max_at({1, 2, 2, 3, 3, 4}, {9, 0 / 0, 9, -2, -3, 4}):totable()
    assert.same({true, true, -2, 5}, {got[1] ~= got[1], got[2] ~= got[2], got[3], got[4]})
    support.raises(function() array.zeros("cfloat", 2):max_at({1}, 1) end, "order")
  end)

  it("adds complex numbers and halves", function()
    local z = array.new("cfloat", {1, 2}):add_at({2, 2}, {re = 1, im = -3})
    assert.same({1, 0, 4, -6}, {z[1].re, z[1].im, z[2].re, z[2].im})
    assert.same({2050, 2}, array.new("half", {2048, 2}):add_at({1, 1}, 1):totable())
  end)

  it("writes through views", function()
    local x = array.new("float", {{1, 2, 3}, {4, 5, 6}})
    x[2]:put({1, 3}, {40, 60})
    x:slice(true, 2):add_at({2, 2}, {100, 200})
    check("float", {2, 3}, {1, 2, 3, 40, 305, 60}, x)
  end)

  it("puts a million values, whether no index repeats, or one, or many #layouts", function()
    support.needs "speed"
    local n = (1 << 20) + 3
    local values, indices = array.range("int", 1, n), array.range("int", n, 1, -1):eval()
    local function put(at) return array.zeros("int", {n, 2}):slice(true, 2):put(at, values) end
    assert.is_true(put(indices):eq(indices):all())
    indices[-2] = n - 4
    local x = put(indices)
    assert.same({2, 0, n - 1}, {x:ne(array.range("int", n, 1, -1)):sum(), x[2], x[n - 4]})
    assert.same({n - 2, n - 1, n, 0}, put((values - n - 1) % 3 + 1):slice{1, 4}:totable())
  end)

  it("does the same with 64-bit indices, in the kernels for the other kind of device", function()
    support.needs "speed"
    local style = cl.current_device().type == "cpu" and "gpu wide" or "cpu wide"
    local result = support.run('require "busted.runner"{standalone = false}', {
      args = {"--tags=layouts", "spec/array/scatter_spec.lua"},
      env = {LUA_OPENCL_ARRAY_STYLE = style}, timeout = 200,
    })
    assert.matches("%f[%d]4 passed, 0 failed", result.stdout .. result.stderr)
  end)

  it("reads a strided target as it was", function()
    local x = array.new("float", {{1, 2}, {3, 4}, {5, 6}})
    local column, before = x:slice(true, 1), x + 0
    column:put({2, 3, 1}, column + x:slice(true, 2))
    check("float", {3, 2}, {11, 2, 3, 4, 7, 6}, x)
    check("float", {3, 2}, {1, 2, 3, 4, 5, 6}, before)
  end)

  it("reads the target as it was, and so do earlier expressions", function()
    local x = array.new("float", {1, 2, 3})
    local before = x + x
    check("float", {3}, {3, 1, 2}, x:put({2, 3, 1}, x))
    check("float", {3}, {5, 4, 3}, x:add_at({2, 3, 1}, x))
    check("float", {3}, {2, 4, 6}, before)
  end)

  it("adds the tiniest floats where the device has them", function()
    local tiny = 0x1p-140
    local x = array.new("float", {tiny})
    local twice = (x + x)[1]
    check("float", {1}, {twice}, x:add_at({1}, {tiny}))
  end)
end)
