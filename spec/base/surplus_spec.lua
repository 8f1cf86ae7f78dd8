local cl = require "opencl"
local array = require "opencl.array"
local definitions = dofile "tools/definitions.lua"
local support = require "spec.support"

local raises = support.raises

-- The editor definitions say how many arguments each function takes: nil if there is no limit.
local function arities()
  local aliases = {}
  local function of_type(type)
    local list = (aliases[type] or type):match "^fun(%b())"
    return list and select(2, list:gsub(":", ""))
  end
  local own, parents = {}, {}
  for _, section in ipairs(definitions.read()) do
    for _, entry in ipairs(section) do
      if entry.kind == "alias" then
        aliases[entry.name] = entry.choices[1]
      elseif entry.kind == "class" then
        own[entry.name], parents[entry.name] = own[entry.name] or {}, entry.parents
        for _, field in ipairs(entry.fields) do
          own[entry.name][field.name] = of_type(field.type)
        end
      elseif entry.kind == "function" then
        local last = entry.parameters[#entry.parameters]
        own[entry.owner][entry.name] = last and last.name == "..." and math.huge
          or #entry.parameters + (entry.separator == ":" and 1 or 0)
      end
    end
  end
  local function arity(class, name)
    local found = own[class][name]
    for _, parent in ipairs(parents[class]) do found = found or arity(parent, name) end
    return found
  end
  return arity
end

-- Calls `visit(class, name, fn)` for every function of the modules and every method.
local function each_entry_point(visit)
  local holders = {["opencl.ProfileReport"] = getmetatable((cl.profile(function() end)))}
  for _, module in ipairs{"opencl", "opencl.array", "opencl.gl"} do
    holders[module] = require(module)
  end
  for class, members in pairs(support.classes()) do holders[class] = members end
  for class, holder in pairs(holders) do
    for name, fn in pairs(holder) do
      if type(fn) == "function" and not name:find "^__" then visit(class, name, fn) end
    end
  end
end

describe("an argument too many", function()
  it("is refused by every function, just past those in its definition", function()
    local arity, limited = arities(), 0
    local function refuses(fn, count, last)
      local _, problem = pcall(fn, table.unpack({[count] = last}, 1, count))
      return tostring(problem):find "too many arguments" ~= nil
    end
    each_entry_point(function(class, name, fn)
      if name == "repeat" then name = "rep" end
      local most = assert(arity(class, name), name)
      if most == math.huge then return end
      limited = limited + 1
      assert.same({[name] = {true, true, false, false}}, {[name] = {
        refuses(fn, most + 1, false), refuses(fn, most + 3, 1),
        refuses(fn, most, 1), refuses(fn, most + 3, nil),
      }})
    end)
    assert.is_true(limited > 300)
  end)

  it("is refused by the functions that count their own", function()
    local m, buffer = array.new("float", {{1, 2}, {3, 4}}), cl.buffer("float", 4)
    local saxpy = support.common().saxpy
    raises(function() m:get(1, 1, 1) end, "2 indices")
    raises(function() m:set(1, 1, 1, 5) end, "2 indices")
    raises(function() m:slice(1, 1, 1) end, "3 indices")
    raises(function() saxpy(4, 1, buffer, buffer, 1) end, "takes 3")
    raises(function() saxpy:bind(4, 1, buffer, buffer)(nil, 1) end, "too many arguments")
  end)

  it("is refused after options that stand early", function()
    local buffer, options = cl.buffer("float", 4), {context = cl.current_context()}
    raises(function() cl.context({profiling = true}, {}) end, "options come last")
    raises(function() buffer:map({}, {}) end, "options come last")
    raises(function() buffer:enqueue_read({}, {}) end, "options come last")
    raises(function() array.new("int", {1, 2}, options, {2, 1}) end, "options come last")
    raises(function() array.range("int", 1, 9, options, 2) end, "options come last")
    raises(function() buffer:info "type" end, "device")
  end)

  it("is an error at the caller's line, before anything is changed", function()
    local x, host = array.new("float", {1, -2, 3}), cl.host("int", {1, 2, 3})
    for _, mistake in ipairs{
      function() x:assign(0, x:lt(0)) end,
      function() host:write({9}, 3) end,
      function() host:release(1) end,
      function() cl.use(cl.current_queue(), print) end,
      function() cl.clock(1) end,
    } do
      assert.matches("surplus_spec.lua:" .. debug.getinfo(mistake).linedefined .. ":",
        raises(mistake))
    end
    raises(function() x:assign(0, 1) end,
      "array.assign: too many arguments: it takes at most 1, and got 2")
    assert.same({{1, -2, 3}, {1, 2, 3}}, {x:totable(), host:totable()})
  end)

  it("is not made by a trailing nil", function()
    local m, buffer = array.new("float", {{1, 2}, {3, 4}}), cl.buffer("float", {1})
    m:set(1, 2, 7, nil)
    cl.wait(support.common().saxpy:enqueue(1, 2, buffer, buffer, nil), nil)
    assert.same({7, 7, 15, {3}},
      {m:get(1, 2, nil), m:slice(1, 2, nil):get(), m:sum(nil, nil), buffer:read(nil, nil)})
  end)
end)

describe("the second operand of Lua's own functions", function()
  local values = {0.5, 1, 8, 1000}
  local function each(fn) return support.list(#values, function(i) return fn(values[i]) end) end

  it("gives atan its quadrant", function()
    local y = array.new("float", values)
    support.close(each(function(v) return math.atan(v, -1) end), y:atan(-1):totable())
    support.close(each(function(v) return math.atan(-1, -v) end), array.atan(-1, -y):totable())
    support.close(each(math.atan), y:atan():totable())
  end)

  it("gives log its base", function()
    local x = array.new("float", values)
    for _, base in ipairs{2, 10, 3, 0.5} do
      support.close(each(function(v) return math.log(v, base) end), x:log(base):totable())
    end
    support.close(each(function(v) return math.log(v, v + 1) end), x:log(x + 1):totable())
    support.close(each(math.log), x:log():totable())
  end)
end)
