from libraries import Workloads

workloads = Workloads()
