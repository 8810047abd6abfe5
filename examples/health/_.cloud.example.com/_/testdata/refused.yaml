apiVersion: messaging.cloud.example.com/v1
kind: Queue
metadata:
  name: emails
status:
  conditions:
    - type: Accepted
      status: "False"
      message: The region has no such tier
