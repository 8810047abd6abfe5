apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: web, uid: deploy-web, generation: 1}
---
apiVersion: batch/v1
kind: Job
metadata: {name: seed, annotations: {helm.sh/hook: post-install}}
