apiVersion: example.com/v1
kind: Database
metadata:
  name: users
  namespace: shop
  generation: 2
spec:
  instances: 3
status:
  observedGeneration: 1
  phase: Running
  readyInstances: 3
