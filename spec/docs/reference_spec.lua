local support = require "spec.support"
local definitions = dofile "tools/definitions.lua"
local listing = require "spec.docs.listing"

local function sorted_keys(set)
  local keys = {}
  for key in pairs(set) do keys[#keys + 1] = key end
  table.sort(keys)
  return keys
end

local own, parents = {}, {}
for _, section in ipairs(definitions.read()) do
  for _, entry in ipairs(section) do
    if entry.kind == "class" then
      own[entry.name], parents[entry.name] = own[entry.name] or {}, entry.parents
      for _, field in ipairs(entry.fields) do own[entry.name][field.name] = true end
    elseif entry.kind == "function" then
      own[entry.owner][entry.name] = true
    end
  end
end

local function defined(class, members)
  for name in pairs(assert(own[class], class .. " has no definition")) do members[name] = true end
  for _, parent in ipairs(parents[class]) do defined(parent, members) end
  return members
end

describe("the editor definitions", function()
  it("are all read for the reference", function()
    local listed = support.list(#definitions.files, function(i)
      return definitions.files[i] .. ".lua"
    end)
    table.sort(listed)
    assert.same(listed, listing "LC_ALL=C ls lua/opencl/meta")
  end)

  it("give the reference as it stands (run `make reference`)", function()
    local result = support.run_file "tools/reference.lua"
    assert.equal("", result.stderr)
    assert.is_true(result.stdout == support.read_file "docs/reference.md")
  end)

  for _, module in ipairs{"opencl", "opencl.array", "opencl.gl"} do
    it("have exactly the names of " .. module, function()
      assert.same(sorted_keys(require(module)), sorted_keys(defined(module, {})))
    end)
  end

  for _, name in ipairs{"linalg", "fft"} do
    it("have exactly the names of array." .. name, function()
      local module = require("opencl.array")[name]
      assert.same(sorted_keys(module), sorted_keys(defined("opencl." .. name, {})))
    end)
  end

  it("have exactly the fields and methods of every class", function()
    require "opencl.array"
    local classes = support.classes()
    assert.truthy(classes["opencl.Buffer"] and classes["opencl.Array"])
    for class, members in pairs(classes) do
      assert.same({[class] = sorted_keys(members)}, {[class] = sorted_keys(defined(class, {}))})
    end
  end)

  it("have exactly the fields and methods of a profile", function()
    local report = require "opencl".profile(function() end)
    local members = sorted_keys(report)
    for name in pairs(getmetatable(report)) do
      if not name:find "^__" then members[#members + 1] = name end
    end
    table.sort(members)
    assert.same(members, sorted_keys(defined("opencl.ProfileReport", {})))
  end)

  it("mention every option that the C code accepts", function()
    local meta = table.concat(listing "cat lua/opencl/meta/*.lua", "\n")
    local code = table.concat(listing "find src -name '*.[ch]' -exec cat {} +", "\n")
    local count = 0
    for call in code:gmatch "LCL_OPTIONS(%b())" do
      for key in call:gmatch '"([%w_]+)"' do
        assert(meta:find("@field " .. key .. "[ ?]") or meta:find("[{,]" .. key .. ":"), key)
        count = count + 1
      end
    end
    assert.is_true(count > 50)
  end)
end)
