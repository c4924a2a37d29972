# pipewhy_ship_license(NAME FILE...) adds to the folder of third-party licences that is installed.

set(PIPEWHY_LICENSE_DIR ${PROJECT_BINARY_DIR}/third-party)
file(REMOVE_RECURSE ${PIPEWHY_LICENSE_DIR})
file(MAKE_DIRECTORY ${PIPEWHY_LICENSE_DIR})

function(pipewhy_ship_license name)
  file(GLOB files ${ARGN})
  if(files)
    file(COPY ${files} DESTINATION ${PIPEWHY_LICENSE_DIR}/${name})
  else()
    message(STATUS "Found no licence of ${name}: add it before you distribute this build")
  endif()
endfunction()
