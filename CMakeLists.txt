cmake_minimum_required(VERSION 3.25)
project(rpathfix VERSION 1.2.0 LANGUAGES CXX
        DESCRIPTION "Explains and repairs \"Library not loaded\" in conda environments on macOS")

option(RPATHFIX_BUILD_COMMAND "Build the rpathfix command" ${PROJECT_IS_TOP_LEVEL})
option(RPATHFIX_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RPATHFIX_BUILD_FUZZERS "Link the libFuzzer targets, which needs clang" OFF)
option(RPATHFIX_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(RPATHFIX_HEADER_ONLY_FMT "Compile fmt in, instead of linking its library" OFF)
option(RPATHFIX_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(lib)

if(RPATHFIX_BUILD_COMMAND)
  add_subdirectory(tools/rpathfix)
endif()

if(RPATHFIX_INSTALL)
  include(cmake/Install.cmake)
endif()

if(RPATHFIX_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tools/bench)
endif()
