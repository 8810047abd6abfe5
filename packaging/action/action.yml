name: Set up kubestatus
description: Puts kubestatus on the PATH of a Linux runner, after checking its checksum.
inputs:
  version:
    description: The release to install, such as 0.2.0. By default, the one that this action is from.
    default: ""
  project-url:
    description: The address that has the releases. By default, the repository that this action is from.
    default: ""
runs:
  using: composite
  steps:
    - run: '"$GITHUB_ACTION_PATH/install.sh"'
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        PROJECT_URL: ${{ inputs.project-url || format('{0}/{1}', github.server_url, github.action_repository) }}
