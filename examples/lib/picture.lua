-- Shows and saves pictures for the examples. A picture is {width =, height =, pixels =, palette =}:
-- `pixels` is a string with a byte for each pixel, row by row, and `palette(byte)` gives r, g, b.
local picture = {}

local crc_table = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do crc = crc >> 1 ~ (crc & 1) * 0xedb88320 end
  crc_table[byte] = crc
end

local function chunk(body)
  local crc = 0xffffffff
  for i = 1, #body do crc = crc >> 8 ~ crc_table[(crc ~ body:byte(i)) & 255] end
  return (">I4"):pack(#body - 4) .. body .. (">I4"):pack(crc ~ 0xffffffff)
end

-- A zlib stream of stored blocks, which needs no compression library.
local function zlib(data)
  local parts, low, high = {"\x78\x01"}, 1, 0
  for i = 1, #data, 65535 do
    local block = data:sub(i, i + 65534)
    parts[#parts + 1] = ("<BI2I2"):pack(i + 65535 > #data and 1 or 0, #block, #block ~ 0xffff)
    parts[#parts + 1] = block
  end
  for i = 1, #data do
    low = (low + data:byte(i)) % 65521
    high = (high + low) % 65521
  end
  return table.concat(parts) .. (">I2I2"):pack(high, low)
end

function picture.save_png(image, path)
  local colours, rows = {}, {}
  for byte = 0, 255 do colours[byte + 1] = string.char(image.palette(byte)) end
  for y = 1, image.height do
    rows[y] = "\0" .. image.pixels:sub((y - 1) * image.width + 1, y * image.width)
  end
  local file = assert(io.open(path, "wb"))
  assert(file:write("\x89PNG\r\n\x1a\n",
    chunk("IHDR" .. (">I4I4BBBBB"):pack(image.width, image.height, 8, 3, 0, 0, 0)),
    chunk("PLTE" .. table.concat(colours)),
    chunk("IDAT" .. zlib(table.concat(rows))),
    chunk "IEND"))
  assert(file:close())
end

local shades = " .:-=+*#%@"

local function plain_cell(_, upper)
  local shade = upper * #shades // 256 + 1
  return shades:sub(shade, shade)
end

local function colour_cell(palette, upper, lower)
  return ("\27[38;2;%d;%d;%dm"):format(palette(upper))
    .. ("\27[48;2;%d;%d;%dm\u{2580}\27[0m"):format(palette(lower))
end

-- Prints the picture `columns` wide: in colour on a terminal, in plain characters elsewhere.
function picture.show(image, columns)
  local cell = not os.getenv "NO_COLOR" and os.execute "test -t 1" and colour_cell or plain_cell
  local step = image.width / columns
  local function at(column, row)
    return image.pixels:byte(math.floor((row - 0.5) * step) * image.width
      + math.ceil((column - 0.5) * step))
  end
  for row = 2, image.height // step, 2 do -- a character is twice as tall as it is wide
    local line = {}
    for column = 1, columns do
      line[column] = cell(image.palette, at(column, row - 1), at(column, row))
    end
    print(table.concat(line))
  end
end

return picture
