# What `./dev test-mac` builds with, beside the toolchain.
name: rpathfix-mac-compilers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - zig 0.15.*  # for its copy of macOS's headers, and its stub of libSystem
  - libcxx-headers 21.*  # those that the toolchain has on a Mac
  - clang-15  # the oldest that we support
