find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS core.cc frames.cc records.cc session.cc)
# It sees the headers of every layer, but their code is that of the one shared library.
get_property(layers GLOBAL PROPERTY PIPEWHY_LAYERS)
list(TRANSFORM layers REPLACE "pipewhy_" "${PROJECT_BINARY_DIR}/layers/")
target_include_directories(_core PRIVATE ${layers})
target_link_libraries(_core PRIVATE pipewhy pipewhy::arrow)
add_dependencies(_core pipewhy_worker)
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/lib)
install(TARGETS _core DESTINATION pipewhy)
