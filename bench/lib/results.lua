-- Result files. Each line has tab-separated fields, and is either "about KEY TEXT" or
-- "ROW LIBRARY SECONDS PROBLEM", where the library "limit" is the row's physical limit.
local results = {}

results.libraries = {
  {name = "lua", title = "luaopencl"},
  {name = "lua_hand", title = "Kernel by hand"},
  {name = "c", title = "C"},
  {name = "pyopencl", title = "PyOpenCL"},
  {name = "pyopencl_hand", title = "PyOpenCL by hand"},
  {name = "cupy", title = "CuPy"},
  {name = "cupy_hand", title = "CuPy by hand"},
  {name = "numpy", title = "NumPy"},
  {name = "numpy_hand", title = "NumPy by hand"},
  {name = "jax", title = "JAX"},
  {name = "torch", title = "PyTorch"},
}

-- As their users normally write them.
results.PEERS = "pyopencl cupy numpy jax torch"

function results.new() return {about = {}, cells = {}} end

function results.load(path)
  local loaded = results.new()
  for line in io.lines(path) do
    local key, text = line:match "^about\t(%S+)\t([^\r]*)"
    local id, name, seconds, problem = line:match "^(%S+)\t(%S+)\t(%S+)\t?([^\r]*)"
    if key then
      loaded.about[key] = text
    elseif id then
      loaded.cells[id] = loaded.cells[id] or {}
      loaded.cells[id][name] = {seconds = tonumber(seconds), problem = problem:match ".+"}
    end
  end
  if not (loaded.about.kind and loaded.about.device) then
    error(path .. " is not a benchmark result file", 0)
  end
  return loaded
end

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = key end
  table.sort(keys)
  return keys
end

function results.save(run, path)
  local file <close> = assert(io.open(path, "w"))
  for _, key in ipairs(sorted_keys(run.about)) do
    assert(file:write("about\t", key, "\t", run.about[key], "\n"))
  end
  for _, id in ipairs(sorted_keys(run.cells)) do
    for _, name in ipairs(sorted_keys(run.cells[id])) do
      local cell = run.cells[id][name]
      local seconds = cell.seconds and ("%.4g"):format(cell.seconds) or "-"
      assert(file:write(table.concat({id, name, seconds, cell.problem}, "\t"), "\n"))
    end
  end
end

-- One result for each kind of device. A later file replaces whole rows of an earlier one, so that
-- the times on a line always come from one run; on another device it replaces everything.
function results.merge(paths)
  local by_kind = {}
  for _, path in ipairs(paths) do
    local later = results.load(path)
    local earlier = by_kind[later.about.kind]
    if earlier and earlier.about.device == later.about.device then
      for key, text in pairs(later.about) do earlier.about[key] = text end
      for id, cells in pairs(later.cells) do earlier.cells[id] = cells end
    else
      by_kind[later.about.kind] = later
    end
  end
  local runs = {by_kind.gpu}
  runs[#runs + 1] = by_kind.cpu
  return runs
end

-- The time of the fastest of the named libraries, and its name. A wrong result has no time.
function results.best(cells, names)
  local best, whose
  for name in names:gmatch "%S+" do
    local cell = cells and cells[name]
    if cell and not cell.problem and cell.seconds < (best or math.huge) then
      best, whose = cell.seconds, name
    end
  end
  return best, whose
end

function results.title(name)
  for _, library in ipairs(results.libraries) do
    if library.name == name then return library.title end
  end
  return name
end

return results
