# A tag vVERSION publishes what `make dist` makes. GitHub reads workflows only from this folder.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
env:
  PROJECT_URL: ${{ github.server_url }}/${{ github.repository }}
jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v5
      # The files take the commit's time, and the checkout belongs to another user.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: make dist ALSO=arm64
      - name: Check that the tag is the version
        run: test "$(dist/kubestatus --version | head -n 1)" = "kubestatus ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: |
            dist/kubestatus[-_.]*
            dist/SHA256SUMS
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
  install:
    needs: publish
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./packaging/action
        with:
          project-url: ${{ env.PROJECT_URL }}
      - run: kubestatus report --from examples/sample/cluster.json
