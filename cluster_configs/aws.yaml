# EC2 instances with private addresses only: run the command inside the VPC, or over a VPN.
# Needs the extra "aws". Credentials come from your AWS profile.
version: 1
class: dask_cloudprovider.aws.EC2Cluster
options:
  region: eu-west-1
  docker_image: ${SEQCLUST_IMAGE}   # built from Dockerfile
  instance_type: m7i.2xlarge
  vpc: ${SEQCLUST_VPC}
  subnet_id: ${SEQCLUST_SUBNET}     # private, with a way out to fetch Docker and the image
  use_private_ip: true
  # Required: the group that would be made otherwise admits the whole internet. Yours should
  # admit its own members, and your client on port 8786.
  security_groups: ["${SEQCLUST_SECURITY_GROUP}"]
  security: true   # TLS, with certificates made for this run
  auto_shutdown: true
  scheduler_options:
    dashboard_address: 127.0.0.1:8787   # reach it with ssh -L 8787:127.0.0.1:8787
    idle_timeout: 30m                   # ends the cluster if the client is killed outright
  worker_options:
    death_timeout: 5m
workers: 4
timeout: 15m
