# The toolchain that ./dev creates on first use. What only some commands need is in tools/dev/*.yml.
name: rpathfix
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - clangxx 21.*
  - compiler-rt 21.*
  - ccache
  - pkg-config
  - micromamba  # installs the real macOS environments, which conda cannot relocate
  # From here to the tests, all that `./dev build-small` installs
  - cmake >=3.25
  - ninja
  - liblief 0.17.*
  - libboost-devel >=1.86
  - fmt >=11
  - cli11 >=2.5
  - openssl 3.*
  - libutf8proc >=2.11
  - yaml 0.2.*
  - tomlplusplus >=3.3
  - libarchive >=3.7
  - bzip2
  - liblzma-static
  - zlib
  - zstd-static
  # The tests, their fixture linker and their judges
  - gtest
  - gmock
  - lld 21.*
  - llvm-tools 21.*
  - cctools_osx-arm64
  - ld64_osx-arm64
  - python 3.12.*
  # Packs the Python wheel
  - wheel
