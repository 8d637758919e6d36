# The real macOS builds of our libraries that `./dev test-mac` links. mac_stand_ins.py has the rest.
name: rpathfix-mac-libraries
channels:
  - conda-forge
  - nodefaults
dependencies:
  - fmt >=11
  - yaml 0.2.*
  - libarchive >=3.7
  - bzip2
  - liblzma-devel
  - zlib
  - zstd
