-- Finds what a spec left alive, by the binding's own counts and by the test layer's count of the
-- driver's references.
local cl = require "opencl"
local layer = require "spec.layer"

local leaks = {}
local baseline = {}

local function census()
  -- Finished commands give up their objects, whose finalizers can give up more.
  pcall(cl.finish)
  for _ = 1, 2 do
    cl.trim_memory()
  end
  local counts = {}
  for kind, count in pairs(cl.memory_stats().objects) do
    counts[kind] = count
  end
  for kind, count in pairs(layer.live()) do
    counts["driver " .. kind] = count
  end
  -- A context gets a queue for its page-locked memory at whichever moment it first needs one.
  counts["driver queue"] = nil
  return counts
end

local function growth(from, is_cached)
  local found = {}
  for kind, count in pairs(census()) do
    if count > (from[kind] or 0) and not is_cached(kind) then
      found[#found + 1] = ("%d %s"):format(count - (from[kind] or 0), kind)
    end
  end
  table.sort(found)
  return found
end

function leaks.start()
  baseline = census()
end

-- Returns a list such as {"1 buffer", "2 event"}. `is_cached(kind)` excuses a kind.
function leaks.find(is_cached)
  local found = growth(baseline, is_cached)
  -- Commands on other queues may still be running, and hold their memory until they end.
  for _ = 1, 40 do
    if #found == 0 then break end
    os.execute "sleep 0.05"
    found = growth(baseline, is_cached)
  end
  return found
end

function leaks.keep(fn, ...)
  local before = census()
  local results = table.pack(fn(...))
  for kind, count in pairs(census()) do
    baseline[kind] = (baseline[kind] or 0) + math.max(0, count - (before[kind] or 0))
  end
  return table.unpack(results, 1, results.n)
end

return leaks
