-- The OpenGL side of the specs, on real Mesa.
local egl = require "spec.egl"

local opengl = {}

function opengl.new(kind)
  return (("I4"):unpack(egl.get(4, "glGen" .. kind .. "s", 1)))
end

function opengl.delete(kind, id)
  egl.call("glDelete" .. kind .. "s", 1, ("I4"):pack(id))
end

function opengl.integer(name)
  return (("i4"):unpack(egl.get(4, "glGetIntegerv", egl[name])))
end

function opengl.buffer(bytes, id)
  id = id or opengl.new "Buffer"
  egl.call("glBindBuffer", egl.ARRAY_BUFFER, id)
  egl.call("glBufferData", egl.ARRAY_BUFFER, #bytes, bytes, egl.DYNAMIC_DRAW)
  return id
end

function opengl.read_buffer(id, size)
  return egl.get(size, "glGetNamedBufferSubData", id, 0, size)
end

-- `format` is {internal format, layout, type}, by name.
function opengl.texture(format, width, height, bytes, level, id)
  id = id or opengl.new "Texture"
  egl.call("glBindTexture", egl.TEXTURE_2D, id)
  egl.call("glPixelStorei", egl.UNPACK_ALIGNMENT, 1)
  egl.call("glTexImage2D", egl.TEXTURE_2D, level or 0, egl[format[1]], width, height, 0,
    egl[format[2]], egl[format[3]], bytes or 0)
  egl.call("glPixelStorei", egl.UNPACK_ALIGNMENT, 4)
  return id
end

function opengl.read_texture(id, format, size, level)
  egl.call("glPixelStorei", egl.PACK_ALIGNMENT, 1)
  local bytes = egl.get(size, "glGetTextureImage", id, level or 0, egl[format[2]], egl[format[3]],
    size)
  egl.call("glPixelStorei", egl.PACK_ALIGNMENT, 4)
  return bytes
end

-- Clears a texture by drawing into it.
function opengl.clear(id, ...)
  local framebuffer = opengl.new "Framebuffer"
  egl.call("glBindFramebuffer", egl.FRAMEBUFFER, framebuffer)
  egl.call("glFramebufferTexture2D", egl.FRAMEBUFFER, egl.COLOR_ATTACHMENT0, egl.TEXTURE_2D, id, 0)
  egl.call("glClearBufferfv", egl.COLOR, 0, ("ffff"):pack(...))
  opengl.delete("Framebuffer", framebuffer)
end

return opengl
