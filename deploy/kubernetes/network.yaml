# Headless, because a subscriber connects to every pod: strikeflow-0.strikeflow:5556 and so on.
apiVersion: v1
kind: Service
metadata:
  name: strikeflow
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: strikeflow
  ports:
    - {name: publish, port: 5556, targetPort: publish}
    - {name: metrics, port: 9464, targetPort: metrics}
---
# Prices go only to pods of this namespace that are labelled as clients. Metrics go to any pod.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: strikeflow
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: strikeflow
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              strikeflow-client: "true"
      ports:
        - port: publish
    - from:
        - namespaceSelector: {}
      ports:
        - port: metrics
