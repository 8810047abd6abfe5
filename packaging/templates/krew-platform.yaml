    - selector:
        matchLabels:
          os: linux
          arch: @arch@
      uri: @downloads@@name@.tar.gz
      sha256: "@sha256@"
      files:
        - from: @name@/*
          to: .
      bin: kubestatus
