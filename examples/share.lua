-- Counts the primes up to a limit on all devices at once, local or remote (docs/remote.md). Each
-- device takes more work as it finishes some, so a faster one does more.
-- Usage: lua5.4 examples/share.lua [LIMIT]
local cl = require "opencl"

local limit = math.tointeger(tonumber(arg[1] or 2e7))
assert(limit and limit >= 1 and limit <= 4e9, "LIMIT must be a whole number from 1 to 4e9")

local SOURCE = [[
  kernel void count_primes(uint first, uint last, global uint *count) {
    uint n = first + get_global_id(0);
    if (n > last || n < 2 || (n > 2 && n % 2 == 0)) return;
    for (uint divisor = 3; divisor * divisor <= n; divisor += 2)
      if (n % divisor == 0) return;
    atomic_inc(count);
  }]]

-- Pieces that take about this long hide the network's delay, and still end close together.
local PIECE_SECONDS, SMALLEST, LARGEST = 0.05, 4096, 1 << 26

-- A context each, so that devices of different platforms can join in.
local workers = {}
for i, device in ipairs(cl.devices()) do
  local context = cl.context(device, {profiling = true})
  local kernel = cl.program(SOURCE, {context = context}).kernels.count_primes
  workers[i] = {device = device, context = context, kernel = kernel, size = SMALLEST, done = 0,
    group = math.min(64, kernel.work_group_size)}
end
if #workers == 0 then cl.device() end -- raises, and says what to install

local running, next_number, checked, primes = {}, 1, 0, 0

local function start_piece(worker)
  local size = math.min(worker.size, limit - next_number + 1)
  if size == 0 then return end
  local count = cl.buffer("uint", 1, {context = worker.context})
  local launch = worker.kernel:enqueue({size, group = worker.group, pad = true},
    next_number, next_number + size - 1, count)
  local read, result = count:enqueue_read()
  running[#running + 1] = {worker = worker, size = size, launch = launch, read = read,
    result = result}
  next_number = next_number + size
end

local function finish_piece(piece)
  local worker = piece.worker
  primes = primes + piece.result[1] -- waits for the read
  checked, worker.done = checked + piece.size, worker.done + piece.size
  if worker.device.quirks.fake_times then return end -- its pieces keep their size
  local growth = math.min(4, PIECE_SECONDS / piece.launch.profile.seconds)
  worker.size = math.max(SMALLEST, math.min(LARGEST, math.floor(piece.size * growth)))
end

-- A piece that is done, or else the oldest.
local function take_piece()
  for i, piece in ipairs(running) do
    if piece.read.done then return table.remove(running, i) end
  end
  return table.remove(running, 1)
end

local started = cl.clock()
for _ = 1, 2 do -- a second piece keeps a device busy while the first one's result travels
  for _, worker in ipairs(workers) do start_piece(worker) end
end
while #running > 0 do
  local piece = take_piece()
  finish_piece(piece)
  start_piece(piece.worker)
  io.stderr:write(("\r[%-40s] %3d%%"):format(("#"):rep(40 * checked // limit),
    100 * checked // limit))
end
io.stderr:write "\n"

print(("%d primes up to %d, in %.2f s"):format(primes, limit, cl.clock() - started))
for i, worker in ipairs(workers) do
  print(("%5.1f%% on device %d, %s"):format(100 * worker.done / limit, i, worker.device.name))
end
