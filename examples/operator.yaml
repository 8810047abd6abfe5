# The kind that operator.lua serves, and one Task to try it on.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tasks.jobs.example.com
spec:
  group: jobs.example.com
  scope: Namespaced
  names: { kind: Task, plural: tasks }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [image]
              properties:
                image: { type: string }
                command: { type: array, items: { type: string } }
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: jobs.example.com/v1
kind: Task
metadata:
  name: hello
spec:
  image: busybox:1.37
  command: [echo, hello]
