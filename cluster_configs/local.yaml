# Worker processes on this machine, listening on loopback alone.
version: 1
class: distributed.LocalCluster
options:
  threads_per_worker: 1
  memory_limit: 4 GiB   # for each worker
workers: 2
