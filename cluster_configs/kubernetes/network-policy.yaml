# Lets only this namespace's Dask pods and the operator reach its schedulers and workers.
# Apply it with kubectl in the jobs' namespace. The client comes in by port forwarding.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seqclust}
spec:
  podSelector: &dask
    matchExpressions: [{key: dask.org/cluster-name, operator: Exists}]
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: *dask
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: dask-operator}
