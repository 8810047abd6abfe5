apiVersion: storage.cloud.example.com/v1
kind: Bucket
metadata:
  name: invoices
status:
  conditions:
    - type: Accepted
      status: "True"
    - type: Provisioned
      status: "True"
