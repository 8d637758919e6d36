# The command, the shared library and its headers.
package:
  name: rpathfix
  version: 1.2.0  # from CMakeLists.txt, by ./dev generate

source:
  path: ../..

build:
  number: 0
  skip: win
  script:
    - if: osx
      # We link conda-forge's libc++, so what the system's copy lacks on macOS 11 does not matter.
      then: export CXXFLAGS="$CXXFLAGS -D_LIBCPP_DISABLE_AVAILABILITY"
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib
      -DBUILD_SHARED_LIBS=ON -DRPATHFIX_BUILD_TESTS=OFF -DRPATHFIX_HEADER_ONLY_FMT=ON -DCMAKE_UNITY_BUILD=ON
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --strip

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - ninja
  host:
    - cli11 >=2.5
    - fmt >=11
    - libboost-devel >=1.86
    - liblief 0.17.*
    - libutf8proc >=2.11
    - yaml 0.2.*
    - tomlplusplus >=3.3
    - libarchive >=3.7
    - bzip2
    - liblzma-static
    - zlib
    - zstd-static
    - if: linux
      then: openssl 3.*
  ignore_run_exports:
    # conda's solver pins a version of fmt, and the plugin has to be installed beside it. The others are static.
    from_package: [fmt, yaml, tomlplusplus, libarchive, bzip2, liblzma-static, zlib, zstd-static]
  run_exports:
    - ${{ pin_subpackage('rpathfix', upper_bound='x.x') }}

tests:
  - script:
      - rpathfix --version | grep -F "$PKG_VERSION"
      - rpathfix rules dangling-link
  - package_contents:
      bin: [rpathfix]
      lib: [rpathfix]
      include: [rpathfix/rpathfix.h]
      files: [lib/cmake/rpathfix/rpathfixConfig.cmake, lib/pkgconfig/rpathfix.pc, share/rpathfix/post-link.sh]

about:
  summary: Explains and repairs "Library not loaded" in conda environments on macOS
  license: MIT
  license_file: LICENSE
