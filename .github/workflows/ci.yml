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
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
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

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev lint

  # ./dev compiles a module as one unit, which hides a missing #include. This compiles each file by itself.
  fetch-content:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev test-install fetch-content

  publish:
    if: github.ref_type == 'tag'
    needs: [test, lint, fetch-content]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: rpathfix-*
          merge-multiple: true
      - name: Publish the archives and the wheels, if they have the tag's version
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          set -- "rpathfix-${GITHUB_REF_NAME#v}"-{osx-arm64,osx-64,linux-64}.tar.gz "rpathfix-${GITHUB_REF_NAME#v}"-*.whl
          sha256sum "$@" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes "$@" SHA256SUMS
