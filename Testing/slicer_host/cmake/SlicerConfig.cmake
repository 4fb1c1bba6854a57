# Stands in for Slicer's CMake package. As there, the macro copies each file to its own relative
# path under the modules' folder, and only that folder is installed.
set(Slicer_USE_FILE ${CMAKE_CURRENT_LIST_DIR}/Nothing.cmake)
set(Slicer_EXTENSION_GENERATE_CONFIG ${Slicer_USE_FILE})
set(Slicer_EXTENSION_CPACK ${Slicer_USE_FILE})

function(slicerMacroBuildScriptedModule)
  cmake_parse_arguments(MY "WITH_GENERIC_TESTS" "NAME" "SCRIPTS;RESOURCES" ${ARGN})
  if(MY_UNPARSED_ARGUMENTS OR NOT MY_SCRIPTS)
    message(FATAL_ERROR "Wrong arguments: ${ARGN}")
  endif()
  add_custom_target(Compile${MY_NAME}PythonFiles)
  set(destination ${CMAKE_BINARY_DIR}/lib/qt-scripted-modules)
  foreach(file IN LISTS MY_SCRIPTS MY_RESOURCES)
    configure_file(${CMAKE_CURRENT_SOURCE_DIR}/${file} ${destination}/${file} COPYONLY)
  endforeach()
  install(DIRECTORY ${destination}/ DESTINATION qt-scripted-modules)
endfunction()

function(slicer_add_python_unittest)
  cmake_parse_arguments(MY "" "SCRIPT" "" ${ARGN})
  file(TOUCH ${CMAKE_BINARY_DIR}/test-of-${MY_SCRIPT})
endfunction()
