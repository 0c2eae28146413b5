# Machines in your cloud account, through Coiled. Needs the extra "coiled" and `coiled login`.
version: 1
class: coiled.Cluster
options:
  container: ${SEQCLUST_IMAGE}   # built from Dockerfile
  n_workers: 2                   # to begin with
  worker_cpu: 8
  worker_memory: 32 GiB
  allow_ingress_from: me   # Coiled's default admits every address
  private_to_creator: true
  credentials: null        # "local" sends your AWS credentials to the workers, for S3
  shutdown_on_close: true
  idle_timeout: 30 minutes   # ends the cluster if the client is killed outright
  show_widget: false
workers: {minimum: 2, maximum: 20}
timeout: 15m
