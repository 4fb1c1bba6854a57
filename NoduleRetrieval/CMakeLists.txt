file(GLOB_RECURSE module_scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.py)

slicerMacroBuildScriptedModule(
  NAME NoduleRetrieval
  SCRIPTS ${module_scripts}
  WITH_GENERIC_TESTS
  )

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT NoduleRetrieval.py)
endif()
