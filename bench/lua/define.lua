-- Makes a workload of each function, whose parameters are inputs of a kind that fixture.lua has.
return function(workloads, input, functions)
  for name, compute in pairs(functions) do
    workloads[name] = function(job)
      local inputs = {}
      for seed = 1, debug.getinfo(compute, "u").nparams do inputs[seed] = job[input](seed) end
      local x, y, z = table.unpack(inputs)
      return function()
        local result = compute(x, y, z)
        return type(result) == "userdata" and result:eval() or result
      end
    end
  end
end
