-- Encodes a file of any size as Base64. Two queues take turns, so that one piece travels to or from
-- the device while the other is being encoded.
-- Usage: lua5.4 examples/stream.lua INPUT > OUTPUT
local cl = require "opencl"

local function check(ok, problem)
  if ok then return ok end
  io.stderr:write("stream: ", problem, "\n")
  os.exit(1)
end

local input <close> = check(io.open(check(arg[1], "usage: stream.lua INPUT > OUTPUT"), "rb"))

local encode = cl.program[[
  constant char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";

  kernel void encode(global const uchar *bytes, int count, global uchar *text) {
    int group = get_global_id(0), left = count - 3 * group, bits = 0;
    if (left <= 0) return;
    for (int i = 0; i < 3; i++) bits = bits << 8 | (i < left ? bytes[3 * group + i] : 0);
    for (int i = 0; i < 4; i++)
      text[4 * group + i] = digits[i <= left ? bits >> (18 - 6 * i) & 63 : 64];
  }]].kernels.encode

local GROUPS = 1 << 20

local function new_lane()
  return {
    queue = cl.queue(),
    piece = cl.host("uchar", 3 * GROUPS),
    bytes = cl.buffer("uchar", 3 * GROUPS),
    text = cl.buffer("uchar", 4 * GROUPS),
    result = cl.host("uchar", 4 * GROUPS),
  }
end

-- Queues the three stages and returns at once, with the host array that they will fill.
local function start(lane, piece)
  local _ <close> = cl.use(lane.queue)
  local groups = (#piece + 2) // 3
  lane.piece:write(piece)
  lane.bytes:enqueue_write(lane.piece:sub(1, #piece))
  encode({groups, group = 64, pad = true}, lane.bytes, #piece, lane.text)
  local _, result = lane.text:sub(1, 4 * groups):enqueue_read(lane.result:sub(1, 4 * groups))
  cl.flush()
  return result
end

local this, other, pending = new_lane(), new_lane(), nil
repeat
  local piece, problem = input:read(3 * GROUPS)
  check(not problem, ("%s: %s"):format(arg[1], problem))
  local started = piece and start(this, piece)
  -- Reading a host array waits for the transfer into it, and for nothing else.
  if pending then check(io.write(pending:tostring())) end
  this, other, pending = other, this, started
until not pending
check(io.flush())
