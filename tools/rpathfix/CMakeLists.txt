find_package(CLI11 2.5 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT sources)
  return()
endif()

# The command sees include/ and nothing of lib/, which proves that the public API is enough.
add_executable(rpathfix_command ${sources})
rpathfix_defaults(rpathfix_command)
rpathfix_without_iconv(rpathfix_command)
target_link_libraries(rpathfix_command PRIVATE rpathfix::rpathfix Boost::filesystem CLI11::CLI11 ${RPATHFIX_FMT}
                      Threads::Threads)
target_link_options(rpathfix_command PRIVATE $<IF:$<PLATFORM_ID:Darwin>,LINKER:-dead_strip_dylibs,LINKER:--as-needed>)
set_target_properties(rpathfix_command PROPERTIES
  OUTPUT_NAME rpathfix
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
