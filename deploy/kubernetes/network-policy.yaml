# The replicas hear from the edge proxy and from Prometheus, and connect to nothing.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: pqbatch
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: pqbatch}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: pqbatch-proxy}
      ports: [{port: 8443}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 9464}]
---
# Anyone may reach the edge proxy, which asks for a certificate. It reaches the replicas and DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: pqbatch-edge
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: pqbatch-proxy}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 8443}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 8405}]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: pqbatch}
      ports: [{port: 8443}]
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
