# Builds libpipewhy_cuda.so if there is an nvcc that works, and sets PIPEWHY_CUDA_MODULE to it.
#
# nvcc is called directly, because one file does not repay CMake's slow probing of the language.

option(PIPEWHY_CUDA "Build the cuda backend if nvcc is found" ON)
set(PIPEWHY_CUDA_ARCHITECTURES all-major CACHE STRING "The value of nvcc's -arch")
find_program(PIPEWHY_NVCC nvcc PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
if(NOT PIPEWHY_CUDA OR NOT PIPEWHY_NVCC OR PIPEWHY_FUZZERS)
  return()
endif()

# The runtime is linked statically, and looks for a driver only when a device is asked for.
set(nvcc ${PIPEWHY_NVCC} -ccbin ${CMAKE_CXX_COMPILER} -std=c++17 -O2 -shared -cudart static
         -arch=${PIPEWHY_CUDA_ARCHITECTURES} -Xcompiler=-fPIC,-fvisibility=hidden)

# An nvcc that is too old for this compiler, or for 128-bit integers, must not break the install.
if(NOT PIPEWHY_NVCC_TRIED STREQUAL "${nvcc}")
  set(probe ${PROJECT_BINARY_DIR}/nvcc_probe.cu)
  file(WRITE ${probe} "#include <map>\n__global__ void Square(__uint128_t* x) { *x *= *x; }\n")
  list(TRANSFORM nvcc REPLACE "^-arch=all-major$" "-w" OUTPUT_VARIABLE quick)
  execute_process(COMMAND ${quick} ${probe} -o ${probe}.so
                  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed)
    message(WARNING "${PIPEWHY_NVCC} does not work, so there will be no cuda backend:\n${output}")
    return()
  endif()
  set(PIPEWHY_NVCC_TRIED "${nvcc}" CACHE INTERNAL "")
endif()

set(folder ${PROJECT_SOURCE_DIR}/src/fingerprint/cuda)

# The nvcc that was found may be a script or a link to ccache, so the real one is asked where it is.
execute_process(COMMAND ${nvcc} --dryrun ${folder}/module.cu
                OUTPUT_VARIABLE plan ERROR_VARIABLE plan)
string(REGEX MATCH "_HERE_=([^\n]*)" here "${plan}")
get_filename_component(toolkit "${CMAKE_MATCH_1}" DIRECTORY)
# The runtime's licence, as NVIDIA's installer, its packages, its wheels or Debian place it.
pipewhy_ship_license(cuda-runtime ${toolkit}/EULA.txt /usr/share/doc/cuda-cudart-dev-*/copyright
                     ${toolkit}/*/nvidia_cuda_runtime-*.dist-info/licenses/*
                     /usr/share/doc/nvidia-cuda-dev/copyright)

set(PIPEWHY_CUDA_MODULE ${PIPEWHY_RUNTIME_DIR}/libpipewhy_cuda.so)
add_custom_command(
  OUTPUT ${PIPEWHY_CUDA_MODULE}
  COMMAND ${nvcc} -I${PROJECT_SOURCE_DIR}/src ${folder}/module.cu -o ${PIPEWHY_CUDA_MODULE}
  DEPENDS ${folder}/module.cu ${folder}/device.h ${folder}/kernels.h ${folder}/xxh3.h
  COMMENT "Compiling the CUDA kernels"
  VERBATIM)
add_custom_target(pipewhy_cuda ALL DEPENDS ${PIPEWHY_CUDA_MODULE})
