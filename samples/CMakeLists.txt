# Build these against an installed rpathfix:
#     cmake -S samples -B build/samples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/samples
cmake_minimum_required(VERSION 3.25)
project(rpathfix_samples LANGUAGES C CXX)

if(NOT TARGET rpathfix::rpathfix)
  find_package(rpathfix 1.1 REQUIRED)
endif()

foreach(sample load_commands resolve check repair)
  add_executable(sample_${sample} ${sample}.cpp)
  target_link_libraries(sample_${sample} PRIVATE rpathfix::rpathfix)
endforeach()

add_executable(sample_repair_c repair.c)
target_link_libraries(sample_repair_c PRIVATE rpathfix::rpathfix)
