-- Damages a string in one to four places. `words` are pieces that mean something to its parser.
local random = math.random

local EDGES = {0, 1, 2, 3, 7, 8, 32, 255, 256, 0xffff, 0x10000, 0x7fffffff, 0xffffffff, 1 << 48, -1}

local function splice(text, at, removed, inserted)
  return text:sub(1, at - 1) .. inserted .. text:sub(at + removed)
end

local changes = {
  function(text, at) return splice(text, at, 1, string.char(random(0, 255))) end,
  function(text, at) return splice(text, at, 1, string.char(random(0, 8))) end,
  function(text, at)
    return splice(text, at, 1, string.char((text:byte(at) or 0) ~ 1 << random(0, 7)))
  end,
  function(text, at)
    local width = 1 << random(3)
    local number = ("<i8"):pack(EDGES[random(#EDGES)]):sub(1, width)
    return splice(text, at - (at - 1) % math.min(width, 4), width, number)
  end,
  function(text, at) return splice(text, at, random(8), "") end,
  function(text, at) return random(4) == 1 and text:sub(1, at - 1) or text end,
  function(text, at)
    local from, size = random(#text + 1), 4 * random(4)
    return splice(text, at, size, text:sub(from, from + size - 1))
  end,
}

return function(text, words)
  for _ = 1, random(random(4)) do
    local at = random(#text + 1)
    if words and random(3) > 1 then
      local word = words[random(#words)]:rep(random(40) == 1 and random(500) or 1)
      text = splice(text, at, random(2) == 1 and #word or 0, word)
    else
      text = changes[random(#changes)](text, at)
    end
  end
  return text
end
