apiVersion: example.com/v1
kind: Database
metadata:
  name: orders
  namespace: shop
  generation: 1
spec:
  instances: 3
status:
  observedGeneration: 1
  phase: Running
  readyInstances: 3
