apiVersion: example.com/v1
kind: Database
metadata:
  name: archive
  namespace: shop
  generation: 1
spec:
  instances: 3
  hibernate: true
