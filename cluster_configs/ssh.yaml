# Machines that you can log in to with a key. Needs the extra "ssh".
# Each machine needs this package, and the certificates at the paths below.
version: 1
class: distributed.SSHCluster
options:
  # The first runs the scheduler and the others workers; a machine may stand twice.
  hosts: [node1.example.org, node1.example.org, node2.example.org]
  remote_python: /opt/seqclust/bin/python
  connect_options: {}   # for asyncssh, which reads ~/.ssh/config and checks known_hosts
  security: &tls
    require_encryption: true
    tls_ca_file: /etc/dask/tls/ca.pem
    tls_client_cert: /etc/dask/tls/cert.pem
    tls_client_key: /etc/dask/tls/key.pem
    tls_scheduler_cert: /etc/dask/tls/cert.pem
    tls_scheduler_key: /etc/dask/tls/key.pem
    tls_worker_cert: /etc/dask/tls/cert.pem
    tls_worker_key: /etc/dask/tls/key.pem
  scheduler_options:
    protocol: tls
    security: *tls
    dashboard_address: 127.0.0.1:8787   # reach it with ssh -L 8787:127.0.0.1:8787
    idle_timeout: 30m                   # ends the cluster if the client is killed outright
  worker_options:
    security: *tls
    dashboard_address: 127.0.0.1:0
    n_workers: 4   # on each machine
    nthreads: 1
    memory_limit: 4 GiB
    death_timeout: 60s
timeout: 2m
