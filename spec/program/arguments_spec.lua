local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local function kernels()
  return support.kernels [[
    typedef float real;
    typedef uchar2 pair;
    typedef global real *reals;
    typedef struct { int a; float b; } own;
    struct tagged { short a, b; };
    enum color { RED, GREEN };

    kernel void scalars(char a, uchar b, short c, ushort d, int e, unsigned int f, long g, ulong h,
                        float i, int3 v, global long *out) {
      out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g;
      out[7] = h, out[8] = i * 2, out[9] = v.x + v.y + v.z;
    }
    kernel void named(real a, pair b, enum color c, own d, struct tagged e, reals out) {
      *out = a + b.y + c + d.b + e.b;
    }
    kernel void pointers(global float4 *wide, global float3 *odd, global void *any,
                         global own *mine, global int *nulls) {
      *nulls = !wide + !odd + !any + !mine;
      if (wide) *wide += 1.0f;
    }
    kernel void reverse(global int *x, local int *scratch) {
      size_t i = get_local_id(0);
      scratch[i] = x[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      x[i] = scratch[get_local_size(0) - 1 - i];
    }
    kernel void twins(global int *a, global int *b) {
      *a += 1;
      *b += 10;
    }]]
end

describe("a kernel's signature", function()
  it("is listed", function()
    local saxpy = support.common().saxpy
    assert.same({"saxpy", 3}, {saxpy.name, saxpy.arity})
    assert.same({name = "x", type = "float", address = "global", const = true}, saxpy.params[2])
    assert.same({name = "a", type = "float", address = "private", const = false}, saxpy.params[1])
    assert.equal("local", kernels().reverse.params[2].address)
    assert.is_true(saxpy.work_group_size >= 1)
  end)

  it("fixes the number of arguments", function()
    local saxpy, x = support.common().saxpy, cl.buffer("float", 1)
    raises(function() saxpy(1, 2, x) end, "saxpy", 3, 2)
    raises(function() saxpy(1, 2, x, x, x) end, "saxpy", 3, 4)
  end)
end)

describe("a value argument", function()
  local function good()
    return {-128, 255, -32768, 65535, -1 << 31, (1 << 32) - 1, math.mininteger, -1, 1.5, {1, 2, 3},
            cl.buffer("long", 10)}
  end

  it("is converted to its parameter's type", function()
    local args = good()
    kernels().scalars(1, table.unpack(args))
    assert.same({-128, 255, -32768, 65535, -1 << 31, (1 << 32) - 1, math.mininteger, -1, 3, 6},
      args[11]:read())
    args[5], args[9] = string.pack("i4", 77), 4
    kernels().scalars(1, table.unpack(args))
    assert.same({77, 8}, {args[11]:read()[5], args[11]:read()[9]})
  end)

  it("is refused when it does not fit", function()
    for _, case in ipairs{
      {1, 128, 128}, {2, -1, "uchar"}, {5, 0.5, "0.5"}, {5, "12", 2}, {6, 1 << 32, 1 << 32},
      {7, cl.buffer("long", 1), "buffer"}, {9, true, "true"}, {9, {1}, "table"},
      {10, {1, 2}, 2}, {5, cl.null, "int"},
    } do
      local args = good()
      args[case[1]] = case[2]
      raises(function() kernels().scalars(1, table.unpack(args)) end, "scalars",
        "argument " .. case[1], case[3])
    end
  end)

  it("has its typedef resolved", function()
    local named, out = kernels().named, cl.buffer("float", 1)
    local own, tagged = string.pack("i4f", 0, 300), string.pack("i2i2", 0, 4000)
    named(1, 0.5, {0, 20}, 1, own, tagged, out)
    assert.same({4321.5}, out:read())
    raises(function() named(1, 0.5, {0, 256}, 1, own, tagged, out) end, "argument 2", 256)
    raises(function() named(1, 0.5, {0, 0}, 1.5, own, tagged, out) end, "argument 3")
    raises(function() named(1, 0.5, {0, 0}, 1, tagged, tagged, out) end, "argument 4", 4, 8)
    raises(function() named(1, 0.5, {0, 0}, 1, own, 7, out) end, "argument 5")
    raises(function() named(1, 0.5, {0, 0}, 1, own, tagged, cl.buffer("int", 1)) end, "float")
  end)
end)

describe("a pointer argument", function()
  it("may hide void, an incomplete struct or a large one behind a typedef", function()
    local hide = cl.program([[
      typedef void blank;
      typedef struct { int a[5000]; } large;
      struct opaque;
      kernel void hide(global blank *a, global struct opaque *b, global large *c) { c->a[0] = 1; }
    ]]).kernels.hide
    local large = cl.buffer(cl.struct("large", {{"a", "int", 5000}}), 1)
    hide(1, cl.buffer("short", 1), cl.buffer("byte", 1), large)
    assert.equal(1, large:read()[1].a[1])
    raises(function() hide(1, cl.null, cl.buffer("short", 1), large) end, "opaque")
  end)

  local function pointers(wide, odd, any, mine)
    local nulls = cl.buffer("int", 1)
    kernels().pointers(1, wide or cl.null, odd or cl.null, any or cl.null, mine or cl.null, nulls)
    return nulls:read()[1]
  end

  it("takes its own type, its lanes' type, bytes or null", function()
    local floats, bytes = cl.buffer("float", {1, 2, 3, 4}), cl.buffer("byte", 16)
    assert.equal(4, pointers())
    assert.equal(0, pointers(floats, cl.buffer("float3", 1), cl.buffer("short", 1), bytes))
    assert.equal(3, pointers(bytes))
    assert.same({2, 3, 4, 5}, floats:read())
    local own = cl.struct("own", {{"a", "int"}, {"b", "float"}})
    assert.equal(3, pointers(nil, nil, nil, cl.buffer(own, 1)))
  end)

  it("refuses anything else, and says what would do", function()
    local released = cl.buffer("float4", 1)
    released:release()
    raises(function() pointers(cl.buffer("uchar", 16)) end, "pointers", "argument 1", "wide",
      "uchar", "view")
    raises(function() pointers(nil, cl.buffer("float", 4)) end, "argument 2", "float3")
    raises(function() pointers(nil, nil, nil, cl.buffer(cl.struct("own", {{"a", "int"}}), 2)) end,
      "argument 4")
    raises(function() pointers(12345) end, "argument 1", 12345)
    raises(function() pointers{1, 2, 3, 4} end, "argument 1", "table")
    raises(function() pointers(cl.host("float4", 1)) end, "argument 1", "host")
    raises(function() pointers(released) end, "argument 1", "released")
    raises(function() pointers(cl.buffer("float4", 1, {context = cl.context()})) end, "context")
    raises(function() kernels().twins(1, cl.buffer("int", 1), nil) end, "argument 2", "nil")
  end)

  it("takes a range at any offset, and writes nothing outside it", function()
    local aligned = cl.current_device().mem_base_addr_align // 32
    for _, skip in ipairs{1, 3, aligned, aligned + 1} do
      local buffer = cl.buffer("int", skip + 3)
      support.common().add(1, buffer:sub(skip + 1, skip + 2), 2, 5)
      assert.same({0, 5, 5, 0}, buffer:sub(skip):read())
    end
    local bytes = cl.buffer("byte", 17)
    pointers(bytes:sub(2):view "float4")
    assert.equal("\0" .. string.pack("ffff", 1, 1, 1, 1), bytes:read_string())
  end)

  it("takes many aligned ranges that overlap, one launch after another", function()
    local aligned, random = cl.current_device().mem_base_addr_align // 32, support.random(9)
    for _ = 1, 20 do
      local buffer <close>, expected = cl.buffer("int", 4 * aligned), {0, 0, 0}
      for _ = 1, 20 do
        local part = random(3)
        local first = part * aligned + 1
        support.common().add(1, buffer:sub(first, random(first, #buffer)), 1, 1)
        expected[part] = expected[part] + 1
      end
      local got = buffer:read()
      assert.same(expected, support.list(3, function(part) return got[part * aligned + 1] end))
    end
  end)

  it("given twice is the same memory", function()
    local buffer = cl.buffer("int", 3)
    local range = buffer:sub(2, 2)
    kernels().twins(1, buffer, buffer)
    kernels().twins(1, range, range)
    kernels().twins(1, buffer:sub(3), buffer:sub(3))
    assert.same({11, 11, 11}, buffer:read())
  end)

  it("may overlap another only if neither is written", function()
    local buffer, sum = cl.buffer("int", {1, 2, 3, 4}), cl.buffer("int", 1)
    support.common().total(1, buffer:sub(1, 3), buffer:sub(2, 4), 3, sum)
    assert.same({15}, sum:read())
    raises(function() support.common().blend(1, buffer:sub(1, 3), buffer:sub(2, 4), 3) end,
      "overlap", 1, 2)
    kernels().twins(1, buffer:sub(1, 2), buffer:sub(3, 4))
    assert.same({2, 2, 13, 4}, buffer:read())
  end)

  it("is not kept alive by the kernel", function()
    local before = cl.memory_stats().live_bytes
    support.common().add:run(1, cl.buffer("int", 1000), 1, 1)
    cl.memory_stats()
    collectgarbage()
    assert.equal(before, cl.memory_stats().live_bytes)
  end)
end)

describe("a local argument", function()
  it("is a count of elements, within the device's limit", function()
    local reverse, x = kernels().reverse, cl.buffer("int", {1, 2, 3, 4})
    local limit = cl.current_device().local_mem_size
    reverse({4, group = 4}, x, 4)
    assert.same({4, 3, 2, 1}, x:read())
    raises(function() reverse({4, group = 4}, x, limit // 4 + 1) end, "local", limit)
    raises(function() reverse({4, group = 4}, x, 1 << 62) end, "local")
    raises(function() reverse({4, group = 4}, x, -1) end, "argument 2")
    raises(function() reverse({4, group = 4}, x, x) end, "argument 2", "buffer")
  end)
end)
