apiVersion: 1
providers:
  - name: pqbatch
    type: file
    options: {path: /etc/dashboards}
