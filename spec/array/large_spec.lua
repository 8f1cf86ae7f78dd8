local cl = require "opencl"
local array = require "opencl.array"

describe("arrays past 2^31 elements", function()
  -- The second is past 2^32 as well, where an unsigned 32-bit index would wrap.
  for _, rows in ipairs{32771, 65539} do
    local columns = 65537
    local size = rows * columns

    it(("work at %d"):format(size), function()
      local device = cl.current_device()
      if device.type ~= "gpu" or device.max_mem_alloc_size < size
        or device.global_mem_size < 6 * size or os.getenv "TEST_POSE" then
        pending "the device is not a GPU with the memory"
      end
      local starts = array.range("long", 0, size - 1, columns):reshape{rows, 1}
      local x = ((starts + array.range("long", 0, columns - 1)) % 251):astype "uchar":reshape(size)
      local cycles, rest = size // 251, size % 251
      assert.same({(size - 1) % 251, (1 << 31) % 251}, {x[-1], x[(1 << 31) + 1]})
      assert.equal(cycles * 250 * 251 // 2 + rest * (rest - 1) // 2, x:sum())
      assert.equal(size, x:lt(251):sum())

      x[size - 5] = 255
      assert.equal(size - 5, x:argmax())
      assert.equal(6, x:slice{-1, 1, -1}:argmax())
      local matrix = x:reshape{rows, columns}
      assert.equal(rows, matrix:argmax(1)[columns - 5])
      assert.equal(matrix[rows]:sum(), matrix:sum(2)[rows])
      assert.equal(255, matrix:transpose():copy():get(columns - 5, rows))

      local before = x:copy()
      matrix:assign(matrix ~ array.ones("uchar", columns):eval())
      assert.same({254, 255}, {x[size - 5], before[size - 5]})
      assert.equal(size, (x ~ before):sum())
      before:release()

      local filled <close> = cl.buffer("uchar", size)
      filled:sub(2, -2):fill(7)
      assert.equal(7 * (size - 2), array.wrap(filled):sum())

      local random = array.integers("uchar", size, 0, 255)
      assert.is_true(math.abs(random:slice{-1000000, -1}:mean() - 127.5) < 1)
    end)
  end
end)
