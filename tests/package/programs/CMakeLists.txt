# The samples and the frozen clients, in one folder, built against an installed rpathfix.
cmake_minimum_required(VERSION 3.25)
project(programs LANGUAGES C CXX)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(../../../samples samples)

find_package(rpathfix 1.0 REQUIRED)
file(GLOB sources ../../compat/client_*.c ../../compat/client_*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM client)
  add_executable(${client} ${source})
  target_link_libraries(${client} PRIVATE rpathfix::rpathfix)
endforeach()
