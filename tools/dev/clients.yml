# What `./dev test-install archive wheel` calls the library from. The python is the oldest that the package supports.
name: rpathfix-clients
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.9.*
  - ipykernel
  - rust
