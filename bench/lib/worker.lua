-- One library under test, in a process of its own. It answers each request line with one line,
-- "ok ..." or "failed REASON":
--   hello                       ok VERSION: WORKLOAD...
--   prepare NAME N WIDTH TYPE   ok [LENGTH SAMPLE...]   makes the inputs and runs one step
--   time COUNT                  ok SECONDS              runs COUNT steps and waits for the device
--   quit
local Worker = {}
Worker.__index = Worker

local PATIENCE_SECONDS = tonumber(os.getenv "BENCH_TIMEOUT") or 120

function Worker.quote(text) return "'" .. text:gsub("'", [['\'']]) .. "'" end

function Worker.output(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read "l"
end

function Worker.new(name, command)
  return setmetatable({name = name, command = command}, Worker)
end

-- Both pipes are opened for update here, so that neither opening nor a dead worker blocks us.
function Worker:start()
  self.folder = Worker.quote(Worker.output "mktemp -d")
  local folder = Worker.output(("cd %s && mkfifo in out && pwd"):format(self.folder))
  self.input = assert(io.open(folder .. "/in", "r+"))
  self.replies = assert(io.open(folder .. "/out", "r+"))
  local script = [[exec >%s/out; %s <%s/in & child=$!; echo $child >%s/pid
    trap 'kill $child' INT TERM HUP; wait $child; echo "ended with status $?"]]
  script = script:format(self.folder, self.command, self.folder, self.folder)
  self.process = assert(io.popen(script))
end

function Worker:stop(force)
  if not self.process then return end
  self:send "quit"
  if force then os.execute(("kill -9 $(cat %s/pid)"):format(self.folder)) end
  self.process:close()
  self.input:close()
  self.replies:close()
  os.execute("rm -r " .. self.folder)
  self.process = nil
end

-- They all shut down at once, which takes a GPU's driver a while.
function Worker.stop_all(workers)
  for _, worker in ipairs(workers) do
    if worker.process then worker:send "quit" end
  end
  for _, worker in ipairs(workers) do worker:stop() end
end

function Worker:send(request)
  if not self.process then self:start() end
  self.input:write(request, "\n"):flush()
end

-- The text of the reply, or nil and a reason. Only a `guarded` wait can time out, since watching
-- the clock takes another process, which would disturb a timing.
function Worker:receive(guarded)
  local line
  if guarded then
    line = Worker.output(("timeout %g head -n 1 %s/out"):format(PATIENCE_SECONDS, self.folder))
  else
    line = self.replies:read "l"
  end
  local status, text = (line or ""):match "^(%S*) ?(.*)$"
  if status == "ok" then return text end
  if status == "failed" then return nil, text end
  self:stop(status ~= "ended")
  return nil, line or ("no answer in %g s"):format(PATIENCE_SECONDS)
end

function Worker:ask(request, guarded)
  self:send(request)
  return self:receive(guarded)
end

return Worker
