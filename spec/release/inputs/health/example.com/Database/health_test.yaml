tests:
  - inputPath: full.yaml
    healthStatus: {status: Degraded, message: the volume is full}
