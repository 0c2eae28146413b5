# Pods from the Dask operator, reached through your kubeconfig. Needs the extra "kubernetes".
# Set SEQCLUST_IMAGE to an image built from Dockerfile. The service is internal to Kubernetes;
# kubernetes/network-policy.yaml closes it to other pods as well.
version: 1
class: dask_kubernetes.operator.KubeCluster
options:
  shutdown_on_close: true
  resource_timeout: 600
  quiet: true
  # Spelled out, since the operator's own spec calls commands that Dask no longer has.
  custom_cluster_spec:
    apiVersion: kubernetes.dask.org/v1
    kind: DaskCluster
    metadata:
      name: &name seqclust-${RUN_ID}   # under a fixed name, a job would take over another's
    spec:
      idleTimeout: 1800   # ends the cluster if the client is killed outright
      scheduler:
        spec:
          containers:
            - name: scheduler
              image: ${SEQCLUST_IMAGE}
              args: [dask, scheduler]
              resources:
                requests: {cpu: "1", memory: 4Gi}
              ports:
                - {name: tcp-comm, containerPort: 8786, protocol: TCP}
                - {name: http-dashboard, containerPort: 8787, protocol: TCP}
              readinessProbe:
                httpGet: {port: http-dashboard, path: /health}
                periodSeconds: 2
        service:
          type: ClusterIP
          selector:
            dask.org/cluster-name: *name
            dask.org/component: scheduler
          ports:
            - {name: tcp-comm, protocol: TCP, port: 8786, targetPort: tcp-comm}
            - {name: http-dashboard, protocol: TCP, port: 8787, targetPort: http-dashboard}
      worker:
        replicas: 1
        spec:
          containers:
            - name: worker
              image: ${SEQCLUST_IMAGE}
              args: [dask, worker, --name, $(DASK_WORKER_NAME), --nthreads, "1", --no-dashboard]
              resources:
                requests: {cpu: "1", memory: 4Gi}
                limits: {memory: 4Gi}
workers: {minimum: 2, maximum: 20}
timeout: 10m
