# A scheduler that is already running and requires TLS. It is left running.
# docs/clusters.md shows how to start one.
version: 1
class: distributed.Client
options:
  address: tls://scheduler.example.org:8786
  security:
    require_encryption: true
    tls_ca_file: ~/.dask/tls/ca.pem
    tls_client_cert: ~/.dask/tls/cert.pem
    tls_client_key: ~/.dask/tls/key.pem
timeout: 2m
