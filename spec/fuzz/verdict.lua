-- Judges the errors that fuzzing brings, and ends the run.
local cl = require "opencl"
local layer = require "spec.layer"

local verdict = {faults = 0}
local reported = {}

function verdict.fault(subject, problem)
  local key = subject .. problem:gsub("%d+", ""):sub(1, 200)
  if not reported[key] then print(("FAULT %s: %s"):format(subject, problem:sub(1, 600))) end
  verdict.faults, reported[key] = verdict.faults + 1, true
end

-- A mistake must be refused by the library. Only the driver can judge a program, or be short of
-- memory. Oclgrind lacks some of LLVM's intrinsics, and says so when a kernel is made.
local function is_for_the_driver(problem)
  return problem.call:find "^cl[BCL]%a+Program" or problem.call == "clCreateSubDevices"
    or problem.name == "CL_MEM_OBJECT_ALLOCATION_FAILURE" or problem.name:find "BUILD_PROGRAM"
    or problem.call == "clCreateKernel" and cl.device().name:find "Oclgrind"
end

function verdict.judge(subject, problem)
  if type(problem) == "table" and getmetatable(problem) and problem.call then
    if not is_for_the_driver(problem) then verdict.fault(subject, problem.message) end
  elseif type(problem) ~= "string" then
    verdict.fault(subject, "raised a " .. type(problem))
  elseif problem:find("(null)", 1, true) then
    verdict.fault(subject, problem)
  end
end

-- Makes each further call of this name fail, as a compiler without memory would.
function verdict.refuse(call)
  layer.fail_call(1, {call = call, code = -11, times = math.maxinteger})
end

function verdict.finish(summary)
  print(("%s; %d faults"):format(summary, verdict.faults))
  os.exit(verdict.faults == 0, true)
end

return verdict
