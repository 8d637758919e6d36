name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # On a Mac, the tests also compare rpathfix's messages with those of that release's dyld.
        include:
          - { os: ubuntu-latest, archive: linux-64 }
          - { os: macos-15, archive: osx-arm64 }
          - { os: macos-15-intel, archive: osx-64 }
          - { os: macos-26, archive: "" }
          - { os: xcode-27, archive: "" } # macOS 27
    runs-on: ${{ matrix.os }}
    # That runner is a preview, so it does not hold back a release.
    continue-on-error: ${{ matrix.os == 'xcode-27' }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev demo
      - run: ./dev test
      # It makes the archive and the wheel, and uses them from another folder.
      - run: ./dev test-install archive wheel
      - if: matrix.archive != ''
        uses: actions/upload-artifact@v4
        with:
          name: rpathfix-${{ matrix.archive }}
          path: |
            build/rpathfix-*-${{ matrix.archive }}.tar.gz
            build/rpathfix-*.whl
          if-no-files-found: error
      - run: ./dev build-small && build/bin/rpathfix --version

  check:
    strategy:
      fail-fast: false
      matrix:
        command: [lint, test-mac, test-install fetch-content]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev ${{ matrix.command }}

  publish:
    if: github.ref_type == 'tag'
    needs: [test, check]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: rpathfix-*
          path: release
          merge-multiple: true
      - name: Publish the archives, the wheels and the install script, if they have the tag's version
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tools/release/assemble.sh release "${GITHUB_REF_NAME#v}" \
            "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes release/*
