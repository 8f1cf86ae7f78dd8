local support = require "spec.support"

local WIDTH, HEIGHT = 5, 4

local function run(picture)
  local folder <close> = support.folder()
  local output = folder.path .. "/out.ppm"
  local result = support.run_file("examples/blur.lua",
    {args = {folder:write("mon été.ppm", picture), output, 1}})
  return result.status == 0 and support.read_file(output) or result.stderr
end

local function blurred(samples, channels)
  return support.list(#samples, function(i)
    local pixel, sum, weights = (i - 1) // channels, 0, 0
    for dy = -3, 3 do
      for dx = -3, 3 do
        local x = math.max(0, math.min(WIDTH - 1, pixel % WIDTH + dx))
        local y = math.max(0, math.min(HEIGHT - 1, pixel // WIDTH + dy))
        local weight = math.exp(-(dx * dx + dy * dy) / 2)
        sum = sum + weight * samples[(y * WIDTH + x) * channels + (i - 1) % channels + 1]
        weights = weights + weight
      end
    end
    return sum / weights
  end)
end

local function check(picture, header, format, expected)
  local result = run(picture)
  assert.equal(header, result:sub(1, #header))
  local got = {format:rep(#expected):unpack(result, #header + 1)}
  assert.equal(#result + 1, table.remove(got))
  for i, value in ipairs(expected) do
    assert.is_true(math.abs(value - got[i]) < 0.55, i)
  end
end

describe("examples/blur.lua", function()
  local random = support.random(8)
  local colors = support.list(WIDTH * HEIGHT * 3, function() return random(0, 255) end)
  colors[1] = ("\n"):byte()
  local raw = string.char(table.unpack(colors))

  for name, picture in pairs{
    ["with comments"] = "P6\n# Created by an editor\n5 4 # size\n255\n" .. raw .. "\n",
    ["with a CRLF header"] = "P6\r\n5 4\r\n255\r\n" .. raw,
    ["as text from Windows"] = "\239\187\191P3\r\n5\t4\r\n255\r\n" .. table.concat(colors, "\r\n"),
  } do
    it("blurs a picture saved " .. name, function()
      support.needs "images"
      check(picture, "P6\n5 4\n255\n", "B", blurred(colors, 3))
    end)
  end

  it("blurs a 16-bit grey picture", function()
    support.needs "images"
    local greys = support.list(WIDTH * HEIGHT, function() return random(0, 65535) end)
    check("P5 5 4 65535 " .. (">I2"):rep(#greys):pack(table.unpack(greys)), "P5\n5 4\n65535\n",
      ">I2", blurred(greys, 1))
  end)

  it("says what is wrong with a bad picture", function()
    assert.matches("not a PPM", run "\137PNG")
    assert.matches("width", run "P6 0 4 255 ")
    assert.matches("60 samples.*59", run("P6 5 4 255 " .. raw:sub(2)))
    assert.matches("'300'", run "P3 1 1 255 1 2 300")
  end)
end)
