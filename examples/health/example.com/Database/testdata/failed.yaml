apiVersion: example.com/v1
kind: Database
metadata:
  name: search
  namespace: shop
  generation: 1
spec:
  instances: 3
status:
  observedGeneration: 1
  phase: Failed
  lastError: The volume is full
