# The conda plugin, which belongs in the base environment, beside conda.
package:
  name: conda-rpathfix
  version: 1.2.0  # from CMakeLists.txt, by ./dev generate

source:
  path: ../../..

build:
  number: 0
  noarch: python
  script: python -m pip install --no-deps --no-build-isolation ./tools/conda/plugin

requirements:
  host:
    - python >=3.10
    - pip
    - setuptools
  run:
    - python >=3.10
    - conda >=23.11
    - python-rpathfix >=1.1,<2

tests:
  - script:
      - conda rpathfix --version

about:
  summary: Adds `conda rpathfix` and a health check, and warns when a transaction leaves libraries that will not load
  license: MIT
  license_file: LICENSE
