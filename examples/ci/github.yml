# Usage: copy this to .github/workflows/deploy.yml. The runner needs kubestatus, helm and a
# kubeconfig. One wait runs the upgrade, and gives annotations, the job's summary and JUnit.
name: deploy

on:
  push:
    branches: [main]

permissions:
  contents: read

# An upgrade that is cancelled leaves its release pending, so a later one queues.
concurrency:
  group: deploy-shop
  cancel-in-progress: false

jobs:
  deploy:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4

      - name: Upgrade, and wait until it is done
        run: >-
          kubestatus wait --release shop -n shop --fail-fast --logs 20 -o github
          --capture deploy-capture.json
          --write markdown="$GITHUB_STEP_SUMMARY"
          --write markdown=deploy-summary.md
          --write junit=deploy-junit.xml
          --write json=deploy-result.json
          -- helm upgrade --install shop ./chart -n shop

      - name: Keep the result
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: deploy-${{ github.run_attempt }}
          path: |
            deploy-capture.json
            deploy-summary.md
            deploy-junit.xml
            deploy-result.json
