# A cluster from Dask Gateway, which signs you in and sets up TLS. Needs the extra "gateway".
# The gateway's image needs this package (see Dockerfile), and its administrator must set
# scheduler_cmd to "dask scheduler" and worker_cmd to "dask worker".
version: 1
class: dask_gateway.GatewayCluster
options:
  address: https://gateway.example.org
  auth: jupyterhub   # takes the token from JUPYTERHUB_API_TOKEN
  shutdown_on_close: true
  # Further keys are the options that your gateway offers, such as:
  # worker_cores: 1
workers: {minimum: 2, maximum: 20}
timeout: 10m
