local cl = require "opencl"
local support = require "spec.support"
local raises = support.raises

local Body = cl.struct("Body", {{"position", "float4"}, {"mass", "float"}, {"tags", "int", 3}})

local scalars = {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"}

-- Random structs, each of which may hold earlier ones, and the fields that each was made from.
local function random_structs(random, count)
  local structs, fields_of = {}, {}
  for s = 1, count do
    local fields = support.list(random(5), function(f)
      local nested = s > 1 and random(4) == 1 and structs[random(math.min(s - 1, 4))]
      local member = nested or random.pick(scalars) .. random.pick{"", "", "", 2, 3, 4, 8, 16}
      return {"f" .. f, member, random(4) == 1 and random(3) or nil}
    end)
    structs[s] = cl.struct("Random" .. s, fields)
    fields_of[structs[s]] = fields
  end
  return structs, fields_of
end

local function random_value(random, fields_of, of_type, count)
  if count then
    return support.list(count, function() return random_value(random, fields_of, of_type) end)
  elseif fields_of[of_type] then
    local value = {}
    for _, field in ipairs(fields_of[of_type]) do
      value[field[1]] = random_value(random, fields_of, field[2], field[3])
    end
    return value
  end
  local lanes = tonumber(of_type:match "%d+")
  return lanes and support.list(lanes, function() return random(100) end) or random(100)
end

describe("a struct", function()
  it("describes its layout", function()
    assert.equal(32, Body.byte_size)
    assert.equal(32, cl.sizeof(Body))
    assert.same({position = 0, mass = 16, tags = 20}, Body.offsets)
    assert.matches("int tags%[3%]", Body.source)
    assert.matches("Body", tostring(Body))
    raises(function() return Body.size end, "size")
  end)

  it("has the device's own sizes and offsets", function()
    local structs, fields_of = random_structs(support.random(3), 40)
    local lines, expected = {}, {}
    local function ask(expression, answer)
      lines[#lines + 1] = ("out[%d] = %s;"):format(#expected, expression)
      expected[#expected + 1] = answer
    end
    for s, struct in ipairs(structs) do
      ask(("sizeof(Random%d)"):format(s), struct.byte_size)
      for _, field in ipairs(fields_of[struct]) do
        local member = ("((global Random%d *)out)->%s"):format(s, field[1])
        ask("(global char *)&" .. member .. " - (global char *)out", struct.offsets[field[1]])
      end
    end
    local source = "kernel void measure(global int *out) {" .. table.concat(lines, "\n") .. "}"
    local out = cl.buffer("int", #expected)
    cl.program(source, {types = structs}).kernels.measure(1, out)
    assert.same(expected, out:read())
  end)

  it("gives back the values that went in", function()
    local random = support.random(4)
    local structs, fields_of = random_structs(random, 40)
    for _, struct in ipairs(structs) do
      local values = random_value(random, fields_of, struct, 3)
      local buffer = cl.buffer(struct, values)
      assert.equal(struct, buffer.type)
      assert.same(values, buffer:read())
      buffer:sub(2):fill(values[1])
      assert.same({values[1], values[1], values[1]}, buffer:read())
    end
  end)

  it("reaches a kernel by value and in buffers, bringing the structs inside it", function()
    local Pair = cl.struct("Pair", {{"flag", "char"}, {"at", "float3"}, {"body", Body}})
    local take = cl.program([[
      kernel void take(Pair pair, global Body *out) {
        *out = pair.body;
        out->mass += pair.flag + pair.at.z;
      }]], {types = {Pair}}).kernels.take
    local body = {position = {1, 2, 3, 4}, mass = 5, tags = {6, 7, 8}}
    local pair, out = {flag = 10, at = {0, 0, 100}, body = body}, cl.buffer(Body, 1)
    local expected = {{position = {1, 2, 3, 4}, mass = 115, tags = {6, 7, 8}}}
    take(1, pair, out)
    assert.same(expected, out:read())
    out:view("byte"):fill(0)
    take(1, cl.host(Pair, {pair}):tostring(), out)
    assert.same(expected, out:read())
    raises(function() take(1, "short", out) end, 5, Pair.byte_size)
    raises(function() take(1, body, out) end, "argument 1")
    raises(function() take(1, pair, cl.buffer(Pair, 1)) end, "Pair", "Body")
    raises(function() take(1, pair, cl.buffer("float", 8)) end, "float", "Body")
  end)

  it("has zeros for padding", function()
    local Padded = cl.struct("Padded", {{"a", "char"}, {"b", "int"}})
    assert.equal(string.pack("i1xxxi4", 1, 2), cl.buffer(Padded, {{a = 1, b = 2}}):read_string())
  end)

  it("refuses a value that does not fit, naming the field", function()
    local function with(changes)
      local value = {position = {1, 2, 3, 4}, mass = 1, tags = {1, 2, 3}}
      for key, change in pairs(changes) do value[key] = change or nil end
      return function() cl.host(Body, {value}) end
    end
    raises(with{mass = false}, "mass")
    raises(with{mass = "1"}, "mass", "string")
    raises(with{tags = {1, 2}}, "tags", 2, 3)
    raises(with{tags = {1, 2, 0.5}}, "tags", "0.5")
    raises(function() cl.host(Body, {7}) end, "Body")
  end)

  it("refuses a bad declaration", function()
    raises(function() cl.struct("two words", {{"a", "int"}}) end, "two words")
    raises(function() cl.struct("float4", {{"a", "int"}}) end, "float4")
    raises(function() cl.struct("S", {}) end, "member")
    raises(function() cl.struct("S", {{"a; int b", "int"}}) end, "a; int b")
    raises(function() cl.struct("S", {{"twin", "int"}, {"twin", "int"}}) end, "twin")
    raises(function() cl.struct("S", {{"a", "int", 0}}) end, 0)
    raises(function() cl.struct("S", {{"a", "int", 1.5}}) end, "1.5")
    raises(function() cl.struct("S", {"a", "int"}) end, "member")
    raises(function() cl.struct("S", {a = "int"}) end, "member")
  end)
end)
