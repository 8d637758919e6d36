# For the wheel on Linux. It is apart from conda-tools.yml, where conda-build demands one that cannot rename symbols.
name: rpathfix-patchelf
channels:
  - conda-forge
  - nodefaults
dependencies:
  - patchelf >=0.19
