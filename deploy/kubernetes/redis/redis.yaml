# One Redis that syncs every write. While it restarts the cluster waits, and loses nothing.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  replicas: 1
  selector:
    matchLabels: {app: simulate-redis}
  template:
    metadata:
      labels: {app: simulate-redis}
    spec:
      serviceAccountName: simulate
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.4.6-bookworm
          args:
            - redis-server
            - --requirepass
            - $(REDISCLI_AUTH)
            - --dir
            - /data
            - --appendonly
            - "yes"
            - --appendfsync
            - always
            - --save
            - ""
            # Half of the limit: rewriting the append-only file can copy every page.
            - --maxmemory
            - 4gb
            - --maxmemory-policy
            - noeviction
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: simulate, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          livenessProbe:
            tcpSocket: {port: redis}
          readinessProbe:
            exec:
              command: [sh, -c, "redis-cli ping | grep -qx PONG"]
            periodSeconds: 2
            timeoutSeconds: 3
          resources:
            requests: {cpu: "1", memory: 8Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {app: simulate-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
