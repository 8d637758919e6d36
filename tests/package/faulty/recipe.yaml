# A library, and a program that needs it, in one variant for each fault. It takes clang and lld from PATH.
recipe:
  name: faulty
  version: "1.0"

source:
  path: ../../../samples/recipe/vendor

build:
  dynamic_linking:
    # Or rattler-build would mend the rpaths.
    binary_relocation: false

outputs:
  - package:
      name: libgreeting
    build:
      script: sh "$RECIPE_DIR/install.sh" library

  - package:
      name: greeter
    build:
      string: ${{ fault | replace("-", "_") }}_0
      script: sh "$RECIPE_DIR/install.sh" ${{ fault }}
    requirements:
      run:
        - __osx >=11.0
        - if: fault != "undeclared-dependency"
          then: libgreeting
