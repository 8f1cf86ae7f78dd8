-- Scratch folders, and whole-file reads and writes.
local files = {}

function files.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

function files.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return assert(file:read "a")
end

local Folder = {}
Folder.__index = Folder

-- Writes a file, making the folders in its name, and returns its path.
function Folder:write(name, text)
  local path = self.path .. "/" .. name
  if name:find "/" then
    assert(os.execute("mkdir -p " .. files.quote(path:match "^(.*)/")))
  end
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
  return path
end

function Folder:__close()
  os.execute("rm -rf " .. files.quote(self.path))
end

function files.folder()
  local pipe <close> = assert(io.popen "mktemp -d")
  return setmetatable({path = assert(pipe:read "l")}, Folder)
end

return files
