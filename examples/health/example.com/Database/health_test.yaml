tests:
  - inputPath: testdata/running.yaml
    healthStatus:
      status: Healthy
      message: 3 of 3 instances are ready
  - inputPath: testdata/starting.yaml
    healthStatus:
      status: Progressing
      message: 1 of 3 instances are ready
  - inputPath: testdata/outdated.yaml
    healthStatus:
      status: Progressing
      message: Waiting for the operator
  - inputPath: testdata/failed.yaml
    healthStatus:
      status: Degraded
      message: The volume is full
  - inputPath: testdata/hibernating.yaml
    healthStatus:
      status: Suspended
      message: Hibernating
