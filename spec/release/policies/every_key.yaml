# Each rule has conditions of its own, so that losing any changes a decision.
- cause: Suspended
  action: accept
- {cause: [ImagePull, QuotaExceeded], after: 2m, action: fail}
- {fault: infrastructure, status: Failed, action: retry, max_attempts: 3}
- {kind: [deploy, database], namespace: lab, action: accept}
- {name: [seed, warm], container: upload, exit_code: [2, 75], action: retry}
- {cause: InvalidImage, outdated: true, action: accept}
- {message: "disk %d+ is full", action: fail}
- {min_restarts: 5, after: 30, action: fail}
- {cause: Unclaimed, action: wait}
