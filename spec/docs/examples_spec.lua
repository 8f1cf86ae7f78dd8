local support = require "spec.support"
local listing = require "spec.docs.listing"

-- gzip ends its output with the CRC-32 that PNG uses.
local function crc(scratch, bytes)
  local pipe <close> = assert(io.popen(("gzip -c < %q"):format(scratch:write("chunk", bytes))))
  return (("<I4"):unpack(pipe:read "a", -8))
end

local function png_chunks(scratch, png)
  assert.equal("\x89PNG\r\n\x1a\n", png:sub(1, 8))
  local chunks, at = {}, 9
  while at <= #png do
    local size, name = (">I4c4"):unpack(png, at)
    chunks[name] = png:sub(at + 8, at + 7 + size)
    assert.equal(crc(scratch, name .. chunks[name]), ((">I4"):unpack(png, at + 8 + size)))
    at = at + 12 + size
  end
  return chunks
end

describe("the examples", function()
  it("are each run by a spec", function()
    local specs = table.concat(listing "find spec -name '*_spec.lua' -exec cat {} +", "\n")
    for _, example in ipairs(listing "ls examples/*.lua") do
      assert(specs:find(example, 1, true), "no spec names " .. example)
    end
  end)

  it("draw the Mandelbrot set as plain Lua does, and save it", function()
    local scratch <close> = support.folder()
    local path = scratch.path .. "/é set.png"
    local result = support.run_file("examples/mandelbrot.lua", {args = {path, 90}})
    assert(result.status == 0, result.stderr)
    assert.truthy(result.stdout:find "@@@@@@@@")
    assert.is_true(tonumber(result.stdout:match "([%d.]+)%% of pixels are equal") > 99)

    local chunks = png_chunks(scratch, support.read_file(path))
    assert.same({90, 60, 9}, {(">I4I4"):unpack(chunks.IHDR)})
    local rows = chunks.IDAT:sub(8, -5) -- one stored block, with a byte before each row
    assert.equal(60 * 91, #rows)
    assert.equal(255, rows:byte(30 * 91 + 2 + 61)) -- 0 is in the set
    assert.equal(1, rows:byte(2)) -- and the corner leaves at once
  end)
end)
