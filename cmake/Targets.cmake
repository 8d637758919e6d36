# The language level and warnings of every target of ours.
function(rpathfix_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
    $<$<BOOL:${RPATHFIX_WERROR}>:-Werror>)
  if(CMAKE_UNITY_BUILD)
    # GCC takes each source that a unit includes for a header, whose classes should not hold private types.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  endif()
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON
    # With CMAKE_UNITY_BUILD, a target is one unit however many files it has.
    UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# One folder of lib/. USES names the modules that it may include, and LINKS its other dependencies. Linking
# rpathfix_NAME brings in its objects and theirs, which an object library alone would not pass on.
function(rpathfix_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  set(target rpathfix_${name})
  list(TRANSFORM arg_USES PREPEND rpathfix_ OUTPUT_VARIABLE used_targets)
  add_library(${target} INTERFACE)
  target_include_directories(${target} INTERFACE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} INTERFACE ${used_targets} ${arg_LINKS})
  set_target_properties(${target} PROPERTIES RPATHFIX_USES "${arg_USES}")
  set_property(GLOBAL APPEND PROPERTY RPATHFIX_MODULES ${name})
  set_property(GLOBAL APPEND PROPERTY RPATHFIX_LINKS ${arg_LINKS})

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_library(${target}_objects OBJECT ${sources})
  rpathfix_defaults(${target}_objects)
  target_include_directories(${target}_objects PRIVATE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target}_objects PRIVATE ${used_targets} ${arg_LINKS})
  target_link_libraries(${target} INTERFACE $<TARGET_OBJECTS:${target}_objects>)
  set_property(GLOBAL APPEND PROPERTY RPATHFIX_OBJECTS $<TARGET_OBJECTS:${target}_objects>)
endfunction()

# Keeps GNU iconv out of a binary that holds libarchive. In a static library, the file would also take the calls of the
# program that links it.
function(rpathfix_without_iconv target)
  get_target_property(type ${target} TYPE)
  if(APPLE AND Archive_needs AND NOT type STREQUAL STATIC_LIBRARY)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib/without_iconv.cpp)
  endif()
endfunction()

# Every module as one library, of the kind that follows its name or else the one that BUILD_SHARED_LIBS selects.
function(rpathfix_library target)
  get_property(objects GLOBAL PROPERTY RPATHFIX_OBJECTS)
  get_property(links GLOBAL PROPERTY RPATHFIX_LINKS)
  list(REMOVE_DUPLICATES links)
  add_library(${target} ${ARGN} ${objects})
  rpathfix_defaults(${target})
  rpathfix_without_iconv(${target})
  target_link_libraries(${target} PRIVATE ${links})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(${target} PROPERTIES
    LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION}
    # A field that a minor release appends to Options changes its size, so programs must be linked again.
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

  # Hidden visibility does not cover templates from the standard library and Boost, which ask to be exported.
  if(APPLE)
    set(exports ${PROJECT_SOURCE_DIR}/cmake/unexported-macho.txt)
    target_link_options(${target} PRIVATE LINKER:-unexported_symbols_list,${exports} LINKER:-dead_strip_dylibs)
  else()
    set(exports ${PROJECT_SOURCE_DIR}/cmake/exports-elf.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
  endif()
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
endfunction()
