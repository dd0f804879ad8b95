# The servers. A StatefulSet gives them names that the edge proxy can route by; they keep no state.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: pqbatch
spec:
  serviceName: pqbatch-replicas
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: pqbatch}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pqbatch}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: pqbatch}
      initContainers:
        # With this restart policy it runs beside the server, and is stopped after it.
        - name: sidecar
          restartPolicy: Always
          image: pqbatch-proxy
          imagePullPolicy: IfNotPresent
          args: [-f, /etc/pqbatch/haproxy/sidecar.cfg]
          ports:
            - {name: grpc, containerPort: 8443}
          startupProbe:
            tcpSocket: {port: grpc}
            periodSeconds: 1
            failureThreshold: 30
          livenessProbe:
            tcpSocket: {port: grpc}
          resources:
            requests: {cpu: 500m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /etc/pqbatch/tls, readOnly: true}
            - {name: socket, mountPath: /run/pqbatch}
      containers:
        - name: server
          image: pqbatch
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --key_dir=/keys
            - --policy=/etc/pqbatch/policy/policy.json
            - --proxy_listen=unix:/run/pqbatch/pqbatch.sock
            - --route=$(POD_NAME)
            - --metrics_listen=0.0.0.0:9464
            - --shutdown_delay=5s
            - --max_connections=8192
            - --workers=2
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            exec:
              command: [pqbatch, health, "--server=unix:/run/pqbatch/pqbatch.sock"]
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            exec:
              command: [pqbatch, health, "--server=unix:/run/pqbatch/pqbatch.sock"]
            # Longer than the cluster's DNS caches an address, so that the edge proxy has found a
            # new pod before a rollout or a drain stops the next. The pod gets calls meanwhile.
            # minReadySeconds cannot do this: before Kubernetes 1.34, a Parallel set ignores it.
            initialDelaySeconds: 45
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            exec:
              command: [pqbatch, health, "--server=unix:/run/pqbatch/pqbatch.sock", --live]
            periodSeconds: 10
            timeoutSeconds: 5
          # No CPU limit: throttling would stall every call in a batch. The memory limit covers the
          # default bounds of the key cache, the queue, the transport and the ephemeral keys.
          resources:
            requests: {cpu: "2", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: keys, mountPath: /keys, readOnly: true}
            - {name: policy, mountPath: /etc/pqbatch/policy, readOnly: true}
            - {name: socket, mountPath: /run/pqbatch}
      volumes:
        # 288 is 0440: root owns a Secret's files, and the pod reads them through fsGroup.
        - name: keys
          secret: {secretName: pqbatch-keys, defaultMode: 288}
        - name: policy
          secret: {secretName: pqbatch-policy, defaultMode: 288}
        - name: tls
          secret: {secretName: pqbatch-sidecar, defaultMode: 288}
        - name: socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: pqbatch-replicas
spec:
  clusterIP: None
  # The edge proxy checks health itself, and must reach a pod that is new or shutting down.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: pqbatch}
  ports:
    - {name: grpc, port: 8443}
    - {name: metrics, port: 9464}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pqbatch
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: pqbatch}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: pqbatch
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: pqbatch}
  minReplicas: 2
  maxReplicas: 16 # replicas.cfg needs a line for each.
  metrics:
    - type: ContainerResource
      containerResource:
        name: cpu
        container: server
        target: {type: Utilization, averageUtilization: 70}
  behavior:
    # A pod that stops takes its ephemeral keys with it.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 120}
