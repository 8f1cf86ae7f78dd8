local support = require "spec.support"
local listing = require "spec.docs.listing"

local root = listing "pwd"[1] .. "/"
local pages = listing "ls README.md CHANGELOG.md docs/*.md"

local function exists(path)
  local file <close> = io.open(path)
  return file ~= nil
end

local function run_page(path, prelude)
  local scratch <close> = support.folder()
  return support.run_file(root .. "spec/docs/run_page.lua",
    {args = {path, prelude}, folder = scratch.path})
end

local function has_heading(page, anchor)
  for title in ("\n" .. support.read_file(page)):gmatch "\n#+ ([^\n]+)" do
    if title:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then return true end
  end
  return false
end

describe("the manual", function()
  for _, page in ipairs(pages) do
    if support.read_file(page):find "\n```lua\n" then
      it("runs the code of " .. page .. ", which prints what it says", function()
        if page == "docs/remote.md" then support.needs "speed" end
        if page == "docs/opengl.md" then support.needs_module "spec.egl" end
        local prelude = root .. page:gsub("^docs/(.*)%.md$", "spec/docs/preludes/%1") .. ".lua"
        local result = run_page(root .. page, exists(prelude) and prelude or nil)
        assert(result.status == 0 and not result.stderr:find "test layer:", result.stderr)
      end)
    end
  end

  it("is checked by a runner that notices wrong output and errors", function()
    local scratch <close> = support.folder()
    for block, message in pairs{
      ["print(1 + 1) --> 3"] = "page.md:3: printed 2",
      ["if false then print(1) end --> 1"] = "page.md:3: printed",
      ["error 'broken'"] = "page.md:3: broken",
    } do
      local result = run_page(scratch:write("page.md", "Text\n```lua\n" .. block .. "\n```\n"))
      assert.equal(1, result.status)
      assert.truthy(result.stderr:find(message, 1, true))
    end
  end)

  it("has no broken link", function()
    for _, page in ipairs(pages) do
      local prose = support.read_file(page):gsub("\n```.-\n```", ""):gsub("`[^`]*`", "")
      for file, anchor in prose:gmatch "%]%(([^)#:]*)#?([^):]*)%)" do
        local target = file == "" and page or page:gsub("[^/]*$", "") .. file
        assert(exists(target) and (anchor == "" or has_heading(target, anchor)),
          ("%s links to %s#%s"):format(page, file, anchor))
      end
    end
  end)

  it("is listed whole in the README", function()
    local readme = support.read_file "README.md"
    for _, page in ipairs(listing "ls docs/*.md") do
      assert(readme:find("(" .. page .. ")", 1, true), page .. " is not in the README")
    end
  end)
end)
