# In the form that both Helm 3 and Helm 4 read.
name: kubestatus
version: @version@
usage: @summary@
description: @summary@
platformCommand:
  - command: $HELM_PLUGIN_DIR/bin/kubestatus
