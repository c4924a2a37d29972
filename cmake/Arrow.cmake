# Defines pipewhy::arrow and pipewhy::parquet.
#
# By default both come from the pyarrow wheel of the build environment. The copies get names of
# their own, so that the loader never mistakes them for those of a pyarrow in the same process.

if(PIPEWHY_SYSTEM_ARROW)
  find_package(Arrow REQUIRED)
  find_package(Parquet REQUIRED)
  add_library(pipewhy::arrow ALIAS Arrow::arrow_shared)
  add_library(pipewhy::parquet ALIAS Parquet::parquet_shared)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter)
find_program(PATCHELF patchelf REQUIRED)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
          "import importlib.util as u; print(u.find_spec('pyarrow').submodule_search_locations[0])"
  OUTPUT_VARIABLE pyarrow_dir OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(GLOB PIPEWHY_ARROW_LICENSES ${pyarrow_dir}-*.dist-info/licenses/*)
file(MAKE_DIRECTORY ${PIPEWHY_RUNTIME_DIR})

foreach(name arrow parquet)
  file(GLOB original ${pyarrow_dir}/lib${name}.so.[0-9][0-9][0-9][0-9])
  if(NOT original)
    message(FATAL_ERROR "No lib${name} in ${pyarrow_dir}")
  endif()
  cmake_path(GET original FILENAME ${name}_soname)
  set(copy ${PIPEWHY_RUNTIME_DIR}/libpipewhy_${name}.so)
  if(${original} IS_NEWER_THAN ${copy} OR ${CMAKE_CURRENT_LIST_FILE} IS_NEWER_THAN ${copy})
    file(COPY_FILE ${original} ${copy}.new)
    # One edit a call: patchelf 0.14 mixes up the names when it is given both.
    execute_process(COMMAND ${PATCHELF} --set-soname libpipewhy_${name}.so ${copy}.new
                    COMMAND_ERROR_IS_FATAL ANY)
    if(name STREQUAL parquet)
      execute_process(
        COMMAND ${PATCHELF} --replace-needed ${arrow_soname} libpipewhy_arrow.so ${copy}.new
        COMMAND_ERROR_IS_FATAL ANY)
      execute_process(
        COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/hide_bundled_symbols.py ${copy}.new
        COMMAND_ERROR_IS_FATAL ANY)
    endif()
    file(RENAME ${copy}.new ${copy})
  endif()
  add_library(pipewhy::${name} SHARED IMPORTED)
  set_target_properties(pipewhy::${name} PROPERTIES
    IMPORTED_LOCATION ${copy} INTERFACE_INCLUDE_DIRECTORIES ${pyarrow_dir}/include)
  list(APPEND PIPEWHY_PRIVATE_LIBRARIES ${copy})
endforeach()
