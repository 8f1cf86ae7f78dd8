-- Runs the benchmarks: run.lua LUA C_WORKER FOLDER, from the root of the project.
-- Reads ONLY, SKIP, PEERS, PYTHON and ROUNDS from the environment; docs/performance.md has them.
local cl = require "opencl"
local catalog = require "bench.lib.catalog"
local Limits = require "bench.lib.limits"
local measure = require "bench.lib.measure"
local results = require "bench.lib.results"
local tables = require "bench.lib.tables"
local Worker = require "bench.lib.worker"

local PEERS = "pyopencl cupy numpy jax torch hand"

local function setting(name, default) return (os.getenv(name) or ""):match ".*%S.*" or default end
local function say(format, ...) io.stderr:write(format:format(...), "\n") end

local function refuse(...)
  say(...)
  os.exit(2)
end

local lua, c_worker, folder = Worker.quote(arg[1]), Worker.quote(arg[2]), arg[3]
local python = setting("PYTHON", "python3")
local found = Worker.output(lua .. " bench/lua/device.lua") or refuse "no device to run on"
local kind, device, driver = found:match "^(.-)\t(.-)\t(.*)$"
local cores = tonumber(Worker.output "getconf _NPROCESSORS_ONLN")
local rounds = math.tointeger(setting("ROUNDS", kind == "gpu" and 5 or 9))
if not rounds or rounds < 1 then refuse "ROUNDS must be a whole number, 1 or more" end
local round_seconds = kind == "gpu" and 0.006 or 0.03
local settings = {rounds = rounds, round_seconds = round_seconds}
settings.cell_seconds = 6 * rounds * round_seconds

local function chosen_rows()
  local only, skip, all, rows = setting "ONLY", setting("SKIP", ""), catalog.rows(kind), {}
  for word in ((only or "") .. " " .. skip):gmatch "%S+" do
    local known = false
    for _, row in ipairs(all) do known = known or catalog.picks(word, row) end
    if not known then refuse("no suite or workload '%s' in bench/lib/catalog.lua", word) end
  end
  for _, row in ipairs(all) do
    local wanted = (not only or catalog.picks(only, row)) and not catalog.picks(skip, row)
    if wanted or row.suite == "limits" then rows[#rows + 1] = row end
  end
  return rows
end

local function new_worker(name)
  local quoted, module = Worker.quote(device), name:match "^%a+"
  local command = module == "lua" and lua .. " bench/lua/worker.lua " .. name
    or name == "c" and c_worker .. " " .. quoted
    or ("%s -B bench/python/worker.py %s %s"):format(python, name, quoted)
  if name == "jax" and kind == "cpu" then command = "JAX_PLATFORMS=cpu " .. command end
  local worker = Worker.new(name, command)
  worker.load = name == "lua" and lua .. " -l opencl -e ''"
    or name == module and name ~= "c" and ("%s -c 'import %s'"):format(python, module)
  return worker
end

-- Ours and C always take part. "hand" in PEERS adds the chosen peers' hand-tuned forms.
local function chosen_workers()
  local wanted, workers = {lua = true, c = true}, {}
  for word in setting("PEERS", PEERS):gmatch "%S+" do
    if not (" c " .. PEERS .. " "):find(" " .. word .. " ", 1, true) then
      refuse("no peer '%s'; choose among c %s", word, PEERS)
    end
    wanted[word] = word ~= "cupy" or kind == "gpu"
  end
  for _, library in ipairs(results.libraries) do
    local module, hand = library.name:match "^(%a+)_?(.*)"
    if wanted[module] and (hand == "" or wanted.hand) then
      workers[#workers + 1] = new_worker(library.name)
    end
  end
  return workers
end

local function greet(workers, about)
  local present = {}
  for _, worker in ipairs(workers) do worker:send "hello" end
  for _, worker in ipairs(workers) do
    local reply, problem = worker:receive(true)
    if reply then
      about[worker.name], worker.workloads = reply:match "^(.*):(.*)$"
      present[#present + 1] = worker
    else
      say("%s is left out: %s", results.title(worker.name), problem)
      worker:stop()
    end
  end
  return present
end

local function takes_part(worker, row)
  if row.suite == "limits" and worker.name ~= "c" then return false end
  if worker.name:find "numpy" and kind == "gpu" and not row.numpy then return false end
  if worker.name == "lua_hand" and (kind == "cpu" or row.suite ~= "programs") then return false end
  if row.fresh == "load" then return worker.load end
  local by_hand = worker.name == "c" or worker.name:find "_hand"
  if by_hand and row.suite == "untuned" then return false end -- those expect whole float vectors
  return (worker.workloads .. " "):find(" " .. row.name .. " ", 1, true)
end

-- Fills the compilers' caches in spare processes, where there are cores for them.
local function compile_ahead(workers, rows)
  local shares, helpers = cores // 4, {}
  for _, worker in ipairs(workers) do
    local requests = {}
    for _, row in ipairs(rows) do
      local compiles = row.suite == "algorithms" or row.suite == "programs" or row.area
        or row.passes and row.suite ~= "transfers"
      if compiles and not worker.name:find "numpy" and takes_part(worker, row) then
        table.insert(requests, 1, measure.request(row))
      end
    end
    local count = shares > 1 and math.min(shares, #requests // 8) or 0
    for share = 1, count do
      local command = "timeout 60 %s >/dev/null 2>&1"
      helpers[#helpers + 1] = assert(io.popen(command:format(worker.command), "w"))
      for i = share, #requests, count do helpers[#helpers]:write(requests[i], "\n") end
      helpers[#helpers]:write("quit\n"):flush()
    end
  end
  for _, helper in ipairs(helpers) do helper:close() end
end

-- A CPU shares its memory with the rest of the machine, so there a second C worker goes on
-- copying, in turn with each workload that the copy rate bounds.
local limits, gauge = Limits.new(), new_worker "c"
gauge.name, gauge.standing = "limit", true

local function measure_row(row, workers)
  local chosen, copy = {}, kind == "cpu" and row.passes and limits:faster_copy()
  for _, worker in ipairs(workers) do
    if takes_part(worker, row) then chosen[#chosen + 1] = worker end
  end
  if copy and (gauge.process or gauge:ask(measure.request(copy), true)) then
    chosen[#chosen + 1] = gauge
  end
  if row.balanced then row.width = limits:balancing_steps() end
  local cells = (row.fresh and measure.fresh or measure.warm)(row, chosen, settings)
  if row.suite == "limits" then limits:record(row, results.best(cells, "c")) end
  local seconds = limits:of(row, (results.best(cells, "limit")))
  cells.limit = seconds and {seconds = seconds}
  return cells
end

local run, rows, began = results.new(), chosen_rows(), cl.clock()
local processor = Worker.output "sed -n 's/^model name[^:]*: //p' /proc/cpuinfo"
local load_average = Worker.output "cut -d' ' -f1 /proc/loadavg"
run.about = {
  kind = kind,
  device = device,
  driver = driver,
  host = ("%s, %d cores, load average %s at the start")
    :format(processor or Worker.output "uname -m", cores, load_average),
}
local started <close> = setmetatable(chosen_workers(), {__close = Worker.stop_all})
local workers, path = greet(started, run.about), ("%s/%s.tsv"):format(folder, kind)
started[#started + 1] = gauge
compile_ahead(workers, rows)
local disagree = false
for i, row in ipairs(rows) do
  if i == 1 or row.suite ~= rows[i - 1].suite then
    say("%5.1f s  %s", cl.clock() - began, row.suite)
  end
  run.cells[row.id] = measure_row(row, workers)
  for _, cell in pairs(run.cells[row.id]) do
    disagree = disagree or cell.seconds and cell.problem
  end
  results.save(run, path)
end
Worker.stop_all(started)
say("%5.1f s  saved %s\n", cl.clock() - began, path)
io.write(tables.report(run))
os.exit(not disagree, true)
