-- Starts and stops pocld servers on 127.0.0.1, from the PoCL under the prefix in POCL_REMOTE.
local files = require "spec.support.files"

local prefix = assert(os.getenv "POCL_REMOTE", "set POCL_REMOTE, or use `make test-remote`")

local PORTS, LISTENING = 3, "0A" -- a server takes its port and the next two

local function socket_states()
  local states = {}
  for hex, state in files.read "/proc/net/tcp":gmatch ": %x+:(%x+) %x+:%x+ (%x+)" do
    local port = tonumber(hex, 16)
    states[port] = states[port] == LISTENING and LISTENING or state
  end
  return states
end

local function count_ports(first, test)
  local states, count = socket_states(), 0
  for port = first, first + PORTS - 1 do
    if test(states[port]) then count = count + 1 end
  end
  return count
end

-- Below the range from which the kernel picks ports for outgoing connections.
local function free_port()
  local port
  repeat
    port = math.random(20000, 30000)
  until count_ports(port, function(state) return state end) == 0
  return port
end

local Server = {}
Server.__index = Server

function Server:log()
  return files.read(self.folder.path .. "/log"):sub(-1000)
end

-- The process stays ours until the pipe is closed, so its id is safe to use even if it has died.
function Server:__close()
  os.execute(("kill -KILL %d"):format(self.pid))
  self.pipe:close()
  self.folder:__close()
end

local servers = {}

-- A server for `<close>`, with the fields pid and port. It dies with this process at the latest.
function servers.start()
  local server = setmetatable({port = free_port(), folder = files.folder()}, Server)
  local log = server.folder:write("log", "")
  server.pipe = assert(io.popen(("echo $$; exec setpriv --pdeathsig KILL env -u OPENCL_LAYERS "
    .. "POCL_DEVICES=cpu POCLD_ALLOW_CLIENT_RECONNECT=1 OCL_ICD_VENDORS=%s %s -a 127.0.0.1 -p %d "
    .. ">%s 2>&1"):format(files.quote(prefix .. "/etc/OpenCL/vendors"),
    files.quote(prefix .. "/bin/pocld"), server.port, files.quote(log))))
  server.pid = tonumber(server.pipe:read "l")
  for _ = 1, 200 do
    if count_ports(server.port, function(state) return state == LISTENING end) == PORTS then
      return server
    end
    os.execute "sleep 0.05"
  end
  local _ <close> = server
  error("pocld did not start listening:\n" .. server:log())
end

-- The environment in which these servers' devices are the only ones.
function servers.environment(list)
  local env = {
    OCL_ICD_VENDORS = prefix .. "/etc/OpenCL/vendors",
    POCL_DEVICES = ("remote"):rep(#list, " "),
    LUA_OPENCL_DEVICE = "",
  }
  for i, server in ipairs(list) do
    env[("POCL_REMOTE%d_PARAMETERS"):format(i - 1)] = ("127.0.0.1:%d/0"):format(server.port)
  end
  return env
end

return servers
