# The Python module, and the layout of a wheel.

find_package(nanobind CONFIG REQUIRED)
pipewhy_ship_license(nanobind ${NB_DIR}-*.dist-info/licenses/*)
pipewhy_ship_license(robin-map ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h)  # At its top.
# Through a link for the sake of ccache, as with Arrow's headers.
file(CREATE_LINK ${NB_DIR} ${PROJECT_BINARY_DIR}/nanobind SYMBOLIC)
set(NB_DIR ${PROJECT_BINARY_DIR}/nanobind)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
# It sees the headers of every layer, but their code is that of the one shared library.
get_property(layers GLOBAL PROPERTY PIPEWHY_LAYERS)
list(TRANSFORM layers REPLACE "pipewhy_" "${PROJECT_BINARY_DIR}/layers/")
target_include_directories(_core PRIVATE ${layers})
target_link_libraries(_core PRIVATE pipewhy pipewhy::arrow)
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/lib)

# The command is native, so that it starts without Python. From bin/ it finds the package where
# each of pip's schemes puts it. The last is that of --target.
set(python python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
set(rpath lib/${python}/site-packages lib64/${python}/site-packages lib/${python}/dist-packages .)
list(TRANSFORM rpath REPLACE "(.+)" "$ORIGIN/../\\1/pipewhy/lib")
add_executable(pipewhy_script)
target_link_libraries(pipewhy_script PRIVATE pipewhy_main)
set_target_properties(pipewhy_script PROPERTIES
  OUTPUT_NAME pipewhy RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} INSTALL_RPATH "${rpath}")

# What pip builds: all but the tests.
add_custom_target(pipewhy_product)
add_dependencies(pipewhy_product _core pipewhy_script pipewhy_completions)
if(TARGET pipewhy_cuda)
  add_dependencies(pipewhy_product pipewhy_cuda)
endif()

set(wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS _core DESTINATION pipewhy ${wheel})
install(TARGETS pipewhy LIBRARY DESTINATION pipewhy/lib NAMELINK_SKIP ${wheel})
install(TARGETS pipewhy_worker DESTINATION pipewhy/lib ${wheel})
install(FILES ${PIPEWHY_PRIVATE_LIBRARIES} ${PIPEWHY_CUDA_MODULE} DESTINATION pipewhy/lib ${wheel})
install(TARGETS pipewhy_script DESTINATION ${SKBUILD_SCRIPTS_DIR} ${wheel})
install(DIRECTORY ${PIPEWHY_LICENSE_DIR} DESTINATION ${SKBUILD_METADATA_DIR}/licenses ${wheel})
