list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

find_package(Archive REQUIRED)
find_package(Boost 1.83 CONFIG REQUIRED COMPONENTS filesystem json)
find_package(fmt 10 CONFIG REQUIRED)
find_package(LibYAML REQUIRED)
find_package(LIEF CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(utf8proc CONFIG REQUIRED)
# Its headers alone serve, and its CMake package may bring a shared library.
find_path(TomlPlusPlus_INCLUDE_DIR toml++/toml.h REQUIRED)

set(RPATHFIX_FMT fmt::fmt)
if(RPATHFIX_HEADER_ONLY_FMT)
  set(RPATHFIX_FMT fmt::fmt-header-only)
endif()

# A Mac hashes with CommonCrypto, which is part of the system. libcrypto is a frequent casualty there.
set(RPATHFIX_CRYPTO "")
if(NOT APPLE)
  find_package(OpenSSL REQUIRED COMPONENTS Crypto)
  set(RPATHFIX_CRYPTO OpenSSL::Crypto)
endif()

# Libraries from a conda environment need that environment's libstdc++, which may be newer than the system compiler's.
set(RPATHFIX_NEWER_RUNTIME "")
get_target_property(boost_library Boost::json LOCATION)
cmake_path(REPLACE_FILENAME boost_library libstdc++.so.6 OUTPUT_VARIABLE their_runtime)
if(EXISTS ${their_runtime})
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so.6
                  OUTPUT_VARIABLE our_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  foreach(side our their)
    file(REAL_PATH ${${side}_runtime} file)
    string(REGEX MATCH "[0-9][0-9.]*$" ${side}_version ${file})
  endforeach()
  if(EXISTS ${our_runtime} AND their_version VERSION_GREATER our_version)
    set(RPATHFIX_NEWER_RUNTIME ${their_runtime})
    link_libraries(${their_runtime})
  endif()
endif()
