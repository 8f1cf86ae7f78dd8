local array = require "opencl.array"
local files = require "spec.support.files"
local support = require "spec.support"

local PYTHON = os.getenv "PYTHON" or "python3"

-- For each type: NumPy's code, string.pack's, and values that show a wrong size, sign or order.
local TYPES = {
  char = {"i1", "i1", {-128, 127, 5}},
  uchar = {"u1", "I1", {0, 255, 5}},
  short = {"i2", "i2", {-32768, 32767, 258}},
  ushort = {"u2", "I2", {0, 65535, 258}},
  int = {"i4", "i4", {-0x80000000, 0x7fffffff, 0x01020304}},
  uint = {"u4", "I4", {0, 0xffffffff, 0x01020304}},
  long = {"i8", "i8", {math.mininteger, math.maxinteger, 0x0102030405060708}},
  ulong = {"u8", "i8", {0, -1, 0x0102030405060708}},
  float = {"f4", "f", {-1.5, math.huge, 0x1.234568p-3}},
  double = support.has "fp64" and {"f8", "d", {-1.5, math.huge, math.pi}} or nil,
}

local function npy(text, data, version)
  version = version or 1
  return "\x93NUMPY" .. string.pack(version == 1 and "<I2s2" or "<I2s4", version, text .. "\n")
    .. (data or "")
end

local function header(code, shape, order)
  return ("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }")
    :format(code, order or "False", shape)
end

local function load(bytes)
  local folder <close> = support.folder()
  return array.load(folder:write("x.npy", bytes))
end

local function listing(folder)
  local pipe <close> = assert(io.popen("ls -A " .. files.quote(folder.path)))
  return pipe:read "a"
end

describe("array.load", function()
  it("reads halves and complex numbers, in either byte order, and saves them", function()
    local folder <close> = support.folder()
    for _, order in ipairs{"<", ">"} do
      for code, case in pairs{
        f2 = {"half", {1.5, -2}, string.pack(order .. "I2I2", 0x3e00, 0xc000)},
        c8 = {"cfloat", {{re = 1, im = -2}, {re = 4, im = 3}},
          (order .. "ffff"):pack(1, -2, 4, 3)},
      } do
        load(npy(header(order .. code, "2,"), case[3])):save(folder.path .. "/y.npy")
        local x = array.load(folder.path .. "/y.npy")
        assert.same({case[1], case[2]}, {x.type, x:totable()})
        assert.matches("'<" .. code .. "'", support.read_file(folder.path .. "/y.npy"), 1, true)
      end
    end
  end)

  it("reads every type in either byte order", function()
    for type, row in pairs(TYPES) do
      for _, order in ipairs{"<", ">"} do
        local data = string.pack(order .. row[2]:rep(3), table.unpack(row[3]))
        local x = load(npy(header(order .. row[1], "3,"), data))
        assert.same({type, row[3]}, {x.type, x:totable()})
      end
    end
  end)

  it("reads versions 1 to 3", function()
    for version = 1, 3 do
      assert.same({{1, 2}}, load(npy(header("|u1", "1, 2"), "\1\2", version)):totable())
    end
  end)

  it("reads Fortran order", function()
    local x = load(npy(header("|u1", "2, 1, 3", "True"), "\1\2\3\4\5\6"))
    assert.same({{{1, 3, 5}}, {{2, 4, 6}}}, x:totable())
  end)

  it("reads empty and 0-d arrays", function()
    assert.same({2, 0, 3}, load(npy(header("<f4", "2, 0, 3"))).shape)
    local x = load(npy(header("|i1", ""), "\7"))
    assert.same({{}, 7}, {x.shape, x:get()})
  end)

  it("takes any byte but zero as true", function()
    local x, folder <close> = load(npy(header("|b1", "3,"), "\0\1\254")), support.folder()
    assert.same({false, true, true}, x:totable())
    x:save(folder.path .. "/x.npy")
    assert.equal("\0\1\1", support.read_file(folder.path .. "/x.npy"):sub(-3))
  end)

  it("reads headers as other writers spell them", function()
    for _, text in ipairs{
      '{"shape":(1,2),"descr":"u1","fortran_order":False}',
      "{ 'descr' : '=u1' ,\r\n\t'fortran_order' : False , 'shape' : ( 1L , 2L , ) }  \r",
    } do
      assert.same({{1, 2}}, load(npy(text, "\1\2")):totable())
    end
  end)

  for name, case in pairs{
    ["text"] = {"1,2,3\n4,5,6\n", "not a .npy file"},
    ["an archive"] = {"PK\3\4....", ".npz"},
    ["a later version"] = {npy("{}", "", 4), "version 4.0"},
    ["a huge header"] = {"\x93NUMPY\2\0\255\255\255\255", 4294967295},
    ["extended precision"] = {npy(header("<f16", "1,"), ("ab"):rep(8)), "<f16", "float64"},
    ["pickled objects"] = {npy(header("|O", "1,")), "|O"},
    ["fields"] = {npy "{'descr': [('a', '<i4')]}", "structured"},
    ["a missing key"] = {npy "{'descr': '<i4', 'shape': ()}", "fortran_order"},
    ["an unknown key"] = {npy "{'colour': 1}", "colour"},
    ["text after the header"] = {npy(header("|u1", "0,") .. "\0"), "damaged"},
    ["a negative length"] = {npy(header("|u1", "-1,")), "negative"},
    ["a length past 2^63"] = {npy(header("|u1", "99999999999999999999,")), "2^63"},
    ["a size past 2^63"] = {npy(header("<f4", "4294967296, 4294967296")), "too large"},
    ["nine axes"] = {npy(header("|u1", ("1,"):rep(9)), "a"), 9, 8},
    ["more data than there is"] = {npy(header("<f4", "1000000000000,"), "abcde"), "truncated",
                                   4000000000000, 5},
  } do
    it("refuses " .. name, function()
      support.raises(function() load(case[1]) end, "x.npy", table.unpack(case, 2))
    end)
  end

  it("takes each of NumPy's spellings of a type", function()
    for type, spellings in pairs{
      bool = "? |? bool bool_", char = "b int8 byte", uchar = "B uint8 ubyte",
      short = "<h int16 short",
      ushort = "=H uint16 ushort", int = "i int32 intc i04", uint = "I uint32 uintc",
      long = "l q p n int int_ int64 long longlong intp",
      ulong = "L Q P N uint uint64 ulong ulonglong uintp",
      half = "e half float16", cfloat = "F csingle complex64",
      float = "f single float32 ()f4", double = TYPES.double and "d |d float double float64",
    } do
      for spelling in (spellings or ""):gmatch "%S+" do
        assert.same({[spelling] = type}, {[spelling] = load(npy(header(spelling, "0,"))).type})
      end
    end
    local prefixed = "{u'descr': u'>h', u'fortran_order': False, r'shape': (1,)}"
    assert.same({258}, load(npy(prefixed, "\1\2")):totable())
    for _, spelling in ipairs{"<float64", "Float64", "", "?1", "G", "g", "i3", "ff"} do
      support.raises(function() load(npy(header(spelling, "0,"))) end, "not supported")
    end
  end)

  it("refuses a file cut at any byte", function()
    local folder <close> = support.folder()
    local whole = npy(header("<i2", "2,"), "abcd")
    for size = 0, #whole - 1 do
      local path = folder:write(size .. ".npy", whole:sub(1, size))
      support.raises(function() array.load(path) end, "truncated")
    end
  end)

  it("gives an array or an error that names the file, whichever byte is damaged", function()
    local folder <close> = support.folder()
    local random, whole = support.random(1), npy(header("<i2", "2, 3"), ("ab"):rep(6))
    for i = 1, 1000 do
      local at = random(#whole)
      local byte = random(2) == 1 and random(0, 255) or whole:byte(random(#whole))
      local path = folder:write(i .. ".npy", whole:sub(1, at - 1) .. string.char(byte)
        .. whole:sub(at + 1))
      local ok, result = pcall(array.load, path)
      assert(ok and result.size <= 12 or not ok and result:find(path, 1, true), result)
    end
  end)

  it("says why a path cannot be read", function()
    local folder <close> = support.folder()
    support.raises(function() array.load(folder.path .. "/none") end, "none", "No such file")
    support.raises(function() array.load(folder.path) end, "directory")
  end)
end)

describe("save", function()
  it("writes views and expressions in row-major order, behind an aligned header", function()
    local folder <close> = support.folder()
    local path = folder.path .. "/déjà vu.npy"
    local x = array.new("int", {{1, 2, 3}, {4, 5, 6}})
    x:transpose():save(path)
    assert.equal(npy(header("<i4", "3, 2") .. (" "):rep(58),
      string.pack("<i4i4i4i4i4i4", 1, 4, 2, 5, 3, 6)), support.read_file(path))
    x[2]:save(path)
    assert.same({4, 5, 6}, array.load(path):totable())
    array.save(-x, path)
    assert.same({{-1, -2, -3}, {-4, -5, -6}}, array.load(path):totable())
    assert.equal("déjà vu.npy\n", listing(folder))
  end)

  it("moves a file of several pieces both ways", function()
    local folder <close> = support.folder()
    local data = ("0123456789abcdefghijklm"):rep(900001)
    local path = folder:write("x.npy", npy(header("|u1", #data .. ","), data))
    array.load(path):save(path)
    assert.is_true(support.read_file(path):sub(129) == data)
  end)

  it("writes through a link, and keeps the file's permissions", function()
    local folder <close> = support.folder()
    local path, link = folder:write("x.npy", "old"), folder.path .. "/link.npy"
    assert(os.execute(("chmod 640 %s && ln -s x.npy %s"):format(path, link)))
    array.new("int", {7}):save(link)
    assert.same({7}, array.load(path):totable())
    local pipe <close> = assert(io.popen("stat -c %a " .. path))
    assert.equal("640", pipe:read "l")
  end)

  it("says why a path cannot be written", function()
    local folder <close> = support.folder()
    local x = array.new("int", {7})
    support.raises(function() x:save(folder.path .. "/none/x.npy") end, "none/x.npy", "No such")
    support.raises(function() x:save(folder.path) end, "directory")
    support.raises(function() x:save "/dev/full" end, "No space left")
  end)

  it("keeps the old file, and leaves no other, when writing fails half way", function()
    local folder <close> = support.folder()
    local path = folder:write("x.npy", "old")
    folder:write("save.lua", [[
      local x = require "opencl.array".new("uchar", ("x"):rep(1000000))
      print(select(2, pcall(x.save, x, "x.npy")))]])
    local output = support.output([[
      os.execute("trap '' XFSZ; ulimit -f 500; " .. arg[-1] .. " save.lua; rm save.lua")]],
      {folder = folder.path})
    assert.matches("too large", output)
    assert.same({"old", "x.npy\n"}, {support.read_file(path), listing(folder)})
  end)
end)

describe(".npy files and NumPy", function()
  -- NumPy reads each file of ours, and writes it reversed in every form that it knows.
  local SCRIPT = [[
import glob, numpy
for path in glob.glob("*.npy"):
    x = numpy.flip(numpy.load(path))
    for version in 1, 2, 3:
        y = numpy.array(x, x.dtype.newbyteorder(" <><"[version]), order=" CCF"[version])
        with open(f"{path}.{version}", "wb") as file:
            numpy.lib.format.write_array(file, y, (version, 0))
]]

  it("go both ways", function()
    local python = files.quote(PYTHON)
    if not os.execute(python .. " -c 'import numpy' 2>/dev/null") then
      pending "NumPy is not installed; PYTHON names the interpreter that has it"
    end
    local folder <close> = support.folder()
    local cases = {
      bool = {array.new("bool", {true, false, false}), {false, false, true}},
      empty = {array.zeros("int", {2, 0}), {{}, {}}},
      scalar = {array.new("int", {7}):reshape{}, 7},
    }
    for type, row in pairs(TYPES) do
      local a, b, c = table.unpack(row[3])
      cases[type] = {array.new(type, {{a, b, c}, {c, c, a}}), {{a, c, c}, {c, b, a}}}
    end
    for name, case in pairs(cases) do
      case[1]:save(("%s/%s.npy"):format(folder.path, name))
    end
    assert(os.execute(("cd %s && %s -c %s"):format(folder.path, python, files.quote(SCRIPT))))
    for name, case in pairs(cases) do
      for version = 1, 3 do
        local x = array.load(("%s/%s.npy.%d"):format(folder.path, name, version))
        assert.same({case[1].type, case[1].shape, case[2]}, {x.type, x.shape, x:totable()})
      end
    end
  end)
end)
