# The oldest libc++ that we support. `./dev test-mac` links it, so that an import from a newer one fails.
name: rpathfix-mac-old-libcxx
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libcxx 16.*
