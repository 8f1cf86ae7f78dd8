local cl = require "opencl"
local support = require "spec.support"

local raises = support.raises

local function bodies()
  local Point = cl.struct("Point", {{"x", "float"}, {"tag", "uchar"}})
  local Body = cl.struct("Body", {{"at", Point, 2}, {"speed", "float3"}, {"id", "int"}})
  local host = cl.host(Body, 2)
  host[1].id, host[2].id = 1, 2
  return host
end

describe("an element of a host array", function()
  it("writes its members through, at any depth", function()
    local host = bodies()
    host[2].at[2].x, host[2].at[1].tag = 5, 7
    host[2].speed[3] = 4
    for _, body in ipairs(host) do body.id = body.id * 10 end
    for _, point in pairs(host[1].at) do point.tag = 1 end
    host:sub(1, 1)[1].speed = {1, 2, 3}
    assert.same({
      {at = {{x = 0, tag = 1}, {x = 0, tag = 1}}, speed = {1, 2, 3}, id = 10},
      {at = {{x = 0, tag = 7}, {x = 5, tag = 0}}, speed = {0, 0, 4}, id = 20},
    }, cl.buffer(host.type, host):read())
  end)

  it("writes through a map, and waits for a transfer", function()
    local buffer = cl.buffer("int2", {{1, 2}})
    do
      local map <close> = buffer:map()
      map[1][2] = 3
    end
    local host = cl.host("int2", {{1, 3}})
    local pair = host[1]
    buffer:enqueue_read(host)
    pair[1] = 9
    assert.same({{9, 3}, {9, 3}, 2}, {host:totable()[1], {table.unpack(pair)}, #pair})
  end)

  it("keeps the values that it was read with, so that swaps and round trips work", function()
    local host = bodies()
    host[1], host[2] = host[2], host[1]
    local body = host[1]
    body.id = body.id + 5
    host[1] = body
    body.speed[1] = 1
    assert.same({7, 1, 1}, {host[1].id, host[2].id, host[1].speed[1]})
  end)

  it("raises for a write that would be lost, or land in another element", function()
    local host = bodies()
    raises(function() host[1].mass = 1 end, "mass", "Body")
    raises(function() host[1].speed[4] = 1 end, 4, "float3")
    raises(function() host[1].at[1].tag = 256 end, "tag", 256)
    raises(function() cl.buffer("int2", 1):map "r" [1][1] = 1 end, "read-only")
    local first = host[1]
    host[1] = host[2]
    raises(function() first.id = 3 end, "element 1", "overwritten")
    assert.same({2, 1}, {host[1].id, first.id})
    host:release()
    raises(function() first.at[1].x = 3 end, "released")
  end)
end)
