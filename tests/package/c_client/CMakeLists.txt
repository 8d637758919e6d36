# Somebody else's project, which knows nothing of C++.
cmake_minimum_required(VERSION 3.25)
project(c_client LANGUAGES C)

find_package(rpathfix 1.1 REQUIRED)
add_executable(c_client ../../../samples/repair.c)
target_link_libraries(c_client PRIVATE rpathfix::rpathfix)
install(TARGETS c_client)
