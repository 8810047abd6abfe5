apiVersion: example.com/v1
kind: Database
metadata: {name: orders}
status: {health: Degraded, note: the volume is full}
