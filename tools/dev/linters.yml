# What `./dev lint` and `./dev format` run. From release 22, clang-tidy skips other people's headers, which makes it
# several times as fast.
name: rpathfix-linters
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools 22.*
  - shellcheck
  - python 3.12.*
  - ruff
  - mypy
  - actionlint
