# The programs behind `./dev bench`. Nothing else builds them.
enable_language(C)
add_custom_target(bench_programs)

function(bench_program source)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  rpathfix_defaults(bench_${name})
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(bench_programs bench_${name})
endfunction()

bench_program(measure.cpp)
bench_program(floor.cpp Boost::filesystem)
bench_program(symbols.cpp rpathfix_fs rpathfix_macho)
bench_program(through_c.c rpathfix::rpathfix)
