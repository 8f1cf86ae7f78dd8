-- The values that the fuzzer's calls have made, by kind.
local pool = {}

local KEPT, LARGEST, LONGEST = 8, 1 << 17, 2000
local by_kind, kinds = {}, {}

-- "buffer" for an opencl.buffer; nil for what is not the library's.
function pool.kind_of(value)
  local metatable = getmetatable(value)
  local name = type(metatable) == "table" and rawget(metatable, "__name")
  return name and name:match "^opencl%.(.*)" or nil
end

-- Work on large memory would take the whole run.
local function is_large(value, kind)
  if kind == "array" then
    local size = 1
    for _, length in ipairs(value.shape) do size = size * math.max(length, 1) end
    return size > LONGEST
  end
  return (kind == "buffer" or kind == "host" or kind == "image" or kind == "struct")
    and value.byte_size > LARGEST
end

function pool.add(value, kind)
  kind = kind or pool.kind_of(value)
  if not kind or select(2, pcall(is_large, value, kind)) == true then return value end
  if not by_kind[kind] then by_kind[kind], kinds[#kinds + 1] = {}, kind end
  local list = by_kind[kind]
  list[#list < KEPT and #list + 1 or math.random(KEPT)] = value
  return value
end

-- Of any kind if none is named; nil if there is none.
function pool.pick(kind)
  local list = by_kind[kind or kinds[math.random(math.max(#kinds, 1))]]
  return list and list[math.random(math.max(#list, 1))]
end

function pool.drop(value)
  local list = by_kind[pool.kind_of(value)] or {}
  for i = #list, 1, -1 do
    if rawequal(list[i], value) then table.remove(list, i) end
  end
end

return pool
