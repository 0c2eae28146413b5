# EC2 instances with private addresses only: run the command inside the VPC, or over a VPN.
# Needs the extra "aws". Your AWS profile must be allowed to run, tag, describe and terminate
# instances, to describe images, and to pass the role of the instance profile below.
version: 1
class: dask_cloudprovider.aws.EC2Cluster
options:
  region: &region eu-west-1
  docker_image: ${SEQCLUST_IMAGE}   # built from Dockerfile, and pushed to ECR in that region
  instance_type: m7i.2xlarge        # one worker process, with a thread a processor
  vpc: ${SEQCLUST_VPC}
  subnet_id: ${SEQCLUST_SUBNET}     # private, with a way out to fetch Docker and the image
  use_private_ip: true
  # Required: the group that would be made otherwise admits the whole internet. Yours should
  # admit its own members, and your client on port 8786.
  security_groups: ["${SEQCLUST_SECURITY_GROUP}"]
  # The instances get none of your credentials. This profile's role needs the policy
  # AmazonEC2ContainerRegistryReadOnly, and access to the buckets of the input and the store.
  iam_instance_profile: {Name: "${SEQCLUST_INSTANCE_PROFILE}"}
  env_vars: {AWS_DEFAULT_REGION: *region}
  # For the default Ubuntu image. The AWS command takes its region from the registry's name.
  extra_bootstrap:
    - apt-get install -y awscli
    - registry=$(echo ${SEQCLUST_IMAGE} | cut -d/ -f1)
    - aws ecr get-login-password --region $(echo $registry | cut -d. -f4)
      | docker login --username AWS --password-stdin $registry
  security: true   # TLS, with certificates that are made for this run and travel as user data
  auto_shutdown: true   # an instance ends with its container, or if that cannot start
  scheduler_options:
    dashboard_address: 127.0.0.1:8787   # with key_name and port 22: ssh -L 8787:127.0.0.1:8787
    idle_timeout: 30m                   # ends the cluster if the client is killed, or never came
  worker_options:
    death_timeout: 5m
workers: 4
timeout: 15m   # for the scheduler to answer, and again for the first worker
