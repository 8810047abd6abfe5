tests:
  - inputPath: testdata/provisioned.yaml
    healthStatus:
      status: Healthy
      message: Provisioned
  - inputPath: testdata/refused.yaml
    healthStatus:
      status: Degraded
      message: The region has no such tier
  - inputPath: testdata/new.yaml
    healthStatus:
      status: Progressing
      message: Waiting for the provider
