# The package of tools/python, laid out with links as the wheel has it. `./dev test-install wheel` tries the real one.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/python/rpathfix/*.py)
set(package ${CMAKE_CURRENT_BINARY_DIR}/rpathfix)
file(MAKE_DIRECTORY ${package}/_native/bin ${package}/_native/lib)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
set(library ${package}/_native/lib/librpathfix-python${CMAKE_SHARED_LIBRARY_SUFFIX})
add_custom_command(OUTPUT ${library} DEPENDS rpathfix_shared rpathfix_command VERBATIM
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:rpathfix_command> ${package}/_native/bin/rpathfix
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:rpathfix_shared> ${library})
add_custom_target(python_package ALL DEPENDS ${library})

add_test(NAME python.Package COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/api_test.py)
add_test(NAME python.Declarations COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/declarations_test.py)
add_test(NAME python.FrozenClient COMMAND compat_test --gtest_filter=FrozenPythonClient.*)
set_tests_properties(python.Package python.Declarations python.FrozenClient PROPERTIES LABELS package ENVIRONMENT
  "PYTHONDONTWRITEBYTECODE=1;PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};RPATHFIX_PYTHON=${Python3_EXECUTABLE}")
