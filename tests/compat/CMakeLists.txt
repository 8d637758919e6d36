# Programs that know only the public API: the samples, and the clients of each release.
add_subdirectory(${PROJECT_SOURCE_DIR}/samples samples)
file(GLOB sources CONFIGURE_DEPENDS client_*.c client_*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM client)
  add_executable(${client} ${source})
  target_link_libraries(${client} PRIVATE rpathfix::rpathfix)
  list(APPEND clients ${client})
endforeach()

get_directory_property(samples DIRECTORY ${PROJECT_SOURCE_DIR}/samples BUILDSYSTEM_TARGETS)
foreach(program IN LISTS samples clients)
  rpathfix_defaults(${program})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

add_executable(compat_test frozen_test.cpp samples_test.cpp)
rpathfix_defaults(compat_test)
target_link_libraries(compat_test PRIVATE test_support)
target_compile_definitions(compat_test PRIVATE RPATHFIX_PROGRAMS="$<TARGET_FILE_DIR:client_1_1>")
add_dependencies(compat_test ${clients} ${samples})
# tests/python runs the one that is left out.
gtest_discover_tests(compat_test TEST_PREFIX compat. TEST_FILTER -FrozenPythonClient.*
                     DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
