cmake_minimum_required(VERSION 3.16.3...3.19.7 FATAL_ERROR)

project(NoduleRetrieval)

# To publish, fill in the three addresses and the contributors: see "Publishing" in docs/slicer.md.
set(EXTENSION_HOMEPAGE "")
set(EXTENSION_ICONURL "")
set(EXTENSION_SCREENSHOTURLS "")
set(EXTENSION_CONTRIBUTORS "The NoduleRetrieval contributors")
set(EXTENSION_CATEGORY "Quantification")
set(EXTENSION_DESCRIPTION "Click a lung nodule on CT to outline it, measure it and see the most similar LIDC-IDRI cases. For research and teaching, not diagnosis.")
set(EXTENSION_DEPENDS "NA")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

# The core and the resources are installed beside the module. They must be listed from this folder:
# a path that starts with ../ is copied outside the module's folder, and never installed.
file(GLOB_RECURSE core_scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS NoduleRetrievalLib/*.py)
file(GLOB_RECURSE resources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS NoduleRetrievalLib/* Resources/*)
list(REMOVE_ITEM resources ${core_scripts})
list(FILTER resources EXCLUDE REGEX "/__pycache__/|/\\.")

slicerMacroBuildScriptedModule(
  NAME NoduleRetrievalLib
  SCRIPTS ${core_scripts}
  RESOURCES ${resources} pyproject.toml LICENSE.txt
  )

add_subdirectory(NoduleRetrieval)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
