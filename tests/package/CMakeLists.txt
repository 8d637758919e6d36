# Tests of the project's shape and of what it installs. The slow ones are run by `./dev test-install` instead.
set(python_path ${PROJECT_SOURCE_DIR}/tools/conda/plugin:${PROJECT_SOURCE_DIR}/tools/python)

function(package_test name)
  add_test(NAME package.${name} COMMAND ${ARGN})
  set_tests_properties(package.${name} PROPERTIES LABELS package ENVIRONMENT
    "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};PYTHONDONTWRITEBYTECODE=1;PYTHONPATH=${python_path}")
endfunction()

set(here ${CMAKE_CURRENT_SOURCE_DIR})

# Each module with what it declares in lib/CMakeLists.txt, such as dyld=base,fs,macho.
get_property(modules GLOBAL PROPERTY RPATHFIX_MODULES)
set(declarations "")
foreach(module IN LISTS modules)
  get_target_property(uses rpathfix_${module} RPATHFIX_USES)
  list(JOIN uses , uses)
  list(APPEND declarations ${module}=${uses})
endforeach()
package_test(AModuleIncludesOnlyThoseAboveIt Python3::Interpreter ${here}/layering_test.py ${declarations})

package_test(EachPublicHeaderStandsAlone Python3::Interpreter ${here}/headers_test.py)
# The longest tests start first, so that no core waits for them at the end.
set_tests_properties(package.EachPublicHeaderStandsAlone PROPERTIES COST 100)

package_test(InstallScript sh ${here}/install_script_test.sh ${CMAKE_CURRENT_BINARY_DIR}/install-script)
package_test(DevSetsUpAMac sh ${here}/dev_on_mac_test.sh ${CMAKE_CURRENT_BINARY_DIR}/dev-on-mac)

if(NOT TARGET rpathfix_command)
  return()
endif()

# The same objects as a shared library, whichever kind the build makes.
rpathfix_library(rpathfix_shared SHARED)
package_test(TheSharedLibraryExportsTheApiAlone
  Python3::Interpreter ${here}/exports_test.py ${CMAKE_NM} $<TARGET_FILE:rpathfix_shared>)

package_test(CondaPlugin Python3::Interpreter ${here}/plugin_test.py $<TARGET_FILE:rpathfix_command>)
package_test(RealDylibsAreMadePrivate Python3::Interpreter ${here}/private_dylibs_test.py $<TARGET_FILE:rpathfix_command>)
set_tests_properties(package.RealDylibsAreMadePrivate PROPERTIES SKIP_RETURN_CODE 77)
package_test(PostLinkTemplate
  sh ${here}/post_link_test.sh ${CMAKE_CURRENT_BINARY_DIR}/post-link $<TARGET_FILE:rpathfix_command>)

if(RPATHFIX_INSTALL)
  package_test(ProgramsBuildAgainstTheInstalledPackage
    sh ${here}/installed_test.sh ${CMAKE_CURRENT_BINARY_DIR}/installed ${PROJECT_BINARY_DIR}
    $<TARGET_FILE:compat_test>)
  set_tests_properties(package.ProgramsBuildAgainstTheInstalledPackage PROPERTIES COST 100)
endif()
