-- Short runs with no sanitizer and almost no builds; `make fuzz` has the real ones.
local support = require "spec.support"

local function fuzz(script, calls)
  support.layer()
  local folder <close> = support.folder()
  local root <close> = assert(io.popen "pwd")
  local forger = assert(package.searchpath("spec.forger", package.cpath))
  local result = support.run_file(root:read "l" .. "/spec/fuzz/" .. script, {
    args = {"calls=" .. calls, "builds=0"}, folder = folder.path, timeout = 200,
    env = {
      OPENCL_LAYERS = os.getenv "OPENCL_LAYERS" .. ":" .. forger,
      POCL_WORK_GROUP_SPECIALIZATION = 0,
    },
  })
  assert(result.status == 0 and not result.stderr:find "test layer:",
    ("status %d\n%s%s"):format(result.status, result.stdout, result.stderr))
  return tonumber(result.stdout:match "(%d+) %a+ to %d+")
end

describe("fuzzing", function()
  it("finds no fault in the API", function()
    assert.is_true(fuzz("api.lua", 10000) >= 10000)
  end)

  it("finds no fault in the parsers", function()
    assert.equal(8000, fuzz("parsers.lua", 8000))
  end)
end)
