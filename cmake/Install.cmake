# What `cmake --install` lays down. Every path in it is relative, so the result can be moved.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/rpathfix)
get_target_property(library_type rpathfix TYPE)

install(TARGETS rpathfix EXPORT rpathfix INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/rpathfix TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# find_package(rpathfix)
install(EXPORT rpathfix NAMESPACE rpathfix:: FILE rpathfixTargets.cmake DESTINATION ${package_dir})
configure_package_config_file(cmake/rpathfixConfig.cmake.in rpathfixConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(rpathfixConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/rpathfixConfig.cmake ${PROJECT_BINARY_DIR}/rpathfixConfigVersion.cmake
              cmake/FindArchive.cmake cmake/FindLibYAML.cmake
        DESTINATION ${package_dir})

# pkg-config. Boost and LIEF have no .pc files to require, so a static library names its dependencies itself.
set(pc_dependencies "")
if(library_type STREQUAL STATIC_LIBRARY)
  get_property(links GLOBAL PROPERTY RPATHFIX_LINKS)
  list(REMOVE_DUPLICATES links)
  list(REMOVE_ITEM links Threads::Threads Boost::headers fmt::fmt-header-only)
  set(files ${RPATHFIX_NEWER_RUNTIME})
  set(folders "")
  foreach(link IN LISTS links ITEMS Boost::container)
    if(TARGET ${link})
      get_target_property(file ${link} LOCATION)
      cmake_path(GET file PARENT_PATH folder)
      list(APPEND files ${file})
      list(APPEND folders ${folder})
    endif()
  endforeach()
  list(APPEND files ${Archive_needs})
  list(REMOVE_DUPLICATES folders)
  list(REMOVE_ITEM folders ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
  list(TRANSFORM folders PREPEND -Wl,-rpath,)
  # A C compiler does not add the C++ runtime by itself.
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  list(TRANSFORM runtime PREPEND -l)
  string(JOIN " " pc_dependencies "" ${files} ${folders} ${runtime} -pthread)
endif()
set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${pc_dir} OUTPUT_VARIABLE pc_includedir)
configure_file(cmake/rpathfix.pc.in rpathfix.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/rpathfix.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT TARGET rpathfix_command)
  return()
endif()

# Dependencies outside the system's folders stay reachable, unless the packager has chosen the rpaths.
if(NOT DEFINED CMAKE_INSTALL_RPATH)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE to_lib)
  set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
  set_target_properties(rpathfix_command PROPERTIES INSTALL_RPATH ${origin}/${to_lib})
  set_target_properties(rpathfix rpathfix_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

set(completions tools/rpathfix/completions)
install(TARGETS rpathfix_command)
install(FILES tools/conda/post-link.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/rpathfix)
install(FILES tools/rpathfix/rpathfix.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completions}/rpathfix.bash RENAME rpathfix
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${completions}/_rpathfix DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES ${completions}/rpathfix.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
