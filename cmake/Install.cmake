# What `cmake --install` writes. A wheel's layout is in python/CMakeLists.txt.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(runtime_dir ${CMAKE_INSTALL_LIBDIR}/pipewhy)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pipewhy)

# Every run path is relative, so the prefix can be moved. The library's second one serves when it
# is loaded through its link in the folder above.
file(RELATIVE_PATH from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/pipewhy)
set_target_properties(pipewhy_command PROPERTIES INSTALL_RPATH $ORIGIN/${from_command})
set_target_properties(pipewhy_worker PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(pipewhy PROPERTIES
  INSTALL_RPATH "$ORIGIN;$ORIGIN/pipewhy" INSTALL_RPATH_USE_LINK_PATH ${PIPEWHY_SYSTEM_ARROW})

install(TARGETS pipewhy_command)
install(TARGETS pipewhy EXPORT pipewhy DESTINATION ${runtime_dir}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS pipewhy_worker DESTINATION ${runtime_dir})
install(FILES ${PIPEWHY_PRIVATE_LIBRARIES} ${PIPEWHY_CUDA_MODULE} DESTINATION ${runtime_dir})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY ${PIPEWHY_LICENSE_DIR} TYPE DOC)

# For -lpipewhy, and for the loader's own search.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
get_target_property(soversion pipewhy SOVERSION)
foreach(name libpipewhy.so libpipewhy.so.${soversion})
  file(CREATE_LINK pipewhy/${name} ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${name} TYPE LIB)
endforeach()

set(shells bash zsh fish)
set(places bash-completion/completions/pipewhy zsh/site-functions/_pipewhy
           fish/vendor_completions.d/pipewhy.fish)
foreach(shell place IN ZIP_LISTS shells places)
  set(script ${PROJECT_BINARY_DIR}/share/${place})
  cmake_path(GET script PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${script} COMMAND pipewhy_command completion ${shell} > ${script}
                     DEPENDS pipewhy_command VERBATIM)
  list(APPEND completions ${script})
endforeach()
add_custom_target(pipewhy_completions ALL DEPENDS ${completions})
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ TYPE DATA)

install(EXPORT pipewhy NAMESPACE pipewhy:: FILE pipewhy-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(pipewhy-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/pipewhy-config-version.cmake DESTINATION ${package_dir})
