# Workers as Slurm jobs; the scheduler runs where the command does. Needs the extra "slurm".
# The nodes must see this Python environment, as they do on a shared home folder.
version: 1
class: dask_jobqueue.SLURMCluster
options:
  # queue: compute
  # account: my-project
  # interface: ib0
  cores: 8       # for each job
  processes: 8   # a worker a core
  memory: 32 GiB
  walltime: "02:00:00"
  log_directory: dask-logs
  job_script_prologue: [export POLARS_MAX_THREADS=1]
  worker_extra_args: [--dashboard-address, "127.0.0.1:0"]
  death_timeout: 60
  security: true               # TLS, with certificates made for this run
  shared_temp_directory: ~/    # where the jobs find them, readable by you alone
  scheduler_options:
    dashboard_address: 127.0.0.1:8787   # reach it with ssh -L 8787:127.0.0.1:8787
workers: 32   # four jobs; or {minimum: 8, maximum: 64}
timeout: 1h   # in the queue
