local workloads = {}

return workloads
