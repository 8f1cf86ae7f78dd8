-- What array code queues and builds, for the specs that count it.
local cl = require "opencl"

local commands = {}

-- Runs `fn`, and gives the numbers of its kernels, transfers and builds, the bytes of its transfers
-- and the whole report; then its results.
function commands.count(fn, ...)
  local results = table.pack(cl.profile(fn, ...))
  local counts = {kernel = 0, transfer = 0, build = 0, bytes = 0, report = results[1]}
  for _, record in ipairs(counts.report.records) do
    counts[record.kind] = counts[record.kind] + 1
    counts.bytes = counts.bytes + (record.kind == "transfer" and record.bytes or 0)
  end
  return counts, table.unpack(results, 2, results.n)
end

-- `fn` must queue just so many kernels, and no transfer.
function commands.expect(kernels, fn, ...)
  local results = table.pack(commands.count(fn, ...))
  local counts = results[1]
  assert(counts.kernel == kernels and counts.transfer == 0, tostring(counts.report))
  return table.unpack(results, 2, results.n)
end

-- The options for a child that runs on stub_driver.c.
function commands.on_stub(device, args)
  return {args = args, env = {
    LD_PRELOAD = assert(package.searchpath("spec.stub_driver", package.cpath)),
    STUB_DEVICE = device, LUA_OPENCL_DEVICE = false, LUA_OPENCL_ARRAY_STYLE = false,
    LUA_OPENCL_QUIRKS = false,
  }}
end

return commands
