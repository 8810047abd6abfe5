apiVersion: storage.cloud.example.com/v1
kind: Bucket
metadata:
  name: images
