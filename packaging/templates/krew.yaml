apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: kubestatus
spec:
  version: v@version@
  homepage: @project@
  shortDescription: Tell whether a workload is done, and why not
  description: |
    Waits for rollouts, Jobs and Helm releases. When one cannot succeed, it gives
    the root cause, the evidence and the setting to change.
  platforms:
