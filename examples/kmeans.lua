-- Groups the rows of a matrix in a .npy file into K clusters, and prints their sizes and centres.
-- Usage: lua5.4 examples/kmeans.lua POINTS.npy K [LABELS.npy]
local array = require "opencl.array"

local function check(ok, result)
  if ok then return result end
  io.stderr:write("kmeans: ", tostring(result), "\n")
  os.exit(1)
end

local k = math.tointeger(tonumber(arg[2]))
check(k and k >= 1, "usage: kmeans.lua POINTS.npy K [LABELS.npy]")
local points = check(pcall(array.load, arg[1]))
check(#points.shape == 2 and #points >= k, ("expected a matrix of %d rows or more"):format(k))
if points.type ~= "double" then points = points:astype("float"):eval() end
check(points:isfinite():all(), "some points are NaN or infinite")

-- Each centre starts at the point that is farthest from those before it.
local centres, nearest = points:take{1}, math.huge
for i = 2, k do
  nearest = array.minimum(((points - centres[i - 1]) ^ 2):sum(2), nearest):eval()
  centres = array.concat{centres, points:take{nearest:argmax()}}
end

local labels, sizes = 0, nil
for step = 1, 300 do
  local closest = ((points:reshape{#points, 1, points.shape[2]} - centres) ^ 2):sum(3):argmin(2)
  local moved = closest:ne(labels):sum()
  io.stderr:write(("step %d: %d of %d points moved\n"):format(step, moved, #points))
  if moved == 0 then break end
  labels, sizes = closest, closest:histogram(k, 1, k + 1)
  local sums = array.zeros(points.type, centres.shape):add_at(labels, points)
  local counts = sizes:astype(points.type):reshape{k, 1}
  centres = array.where(counts:gt(0), sums / counts, centres):eval()
end

for i, centre in ipairs(centres:totable()) do
  print(sizes[i], ("%.6g "):rep(#centre):format(table.unpack(centre)))
end
if arg[3] then check(pcall(array.save, labels, arg[3])) end
