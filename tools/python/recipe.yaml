# The Python package, which uses the library and the command of its environment.
package:
  name: python-rpathfix
  version: 1.2.0  # from CMakeLists.txt, by ./dev generate

source:
  path: ../..

build:
  number: 0
  noarch: python
  script: python -m pip install --no-deps --no-build-isolation ./tools/python

requirements:
  host:
    - python >=3.9
    - pip
    - setuptools
  run:
    - python >=3.9
    - rpathfix >=1.2,<2

tests:
  - script:
      - python -c "import rpathfix; print(rpathfix.version())"

about:
  summary: Calls rpathfix from Python, and explains "Library not loaded" in a notebook
  license: MIT
  license_file: LICENSE
