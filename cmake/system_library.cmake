# system_library(NAME MODULE...) makes the target System::NAME from pkg-config modules.
# Loading a shared library costs each run more than deciding on the command does, so archives are
# preferred. The C library always stays shared.
function(system_library name)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${ARGN})
  add_library(System::${name} INTERFACE IMPORTED)
  if(NOT BAILIFF_STATIC OR BAILIFF_SANITIZE)
    target_link_libraries(System::${name} INTERFACE PkgConfig::${name})
    return()
  endif()
  target_compile_options(System::${name} INTERFACE ${${name}_CFLAGS})
  foreach(library ${${name}_STATIC_LIBRARIES})
    if(library MATCHES "^(c|m|dl|rt|pthread)$")
      target_link_libraries(System::${name} INTERFACE ${library})
      continue()
    endif()
    find_library(FILE_OF_${library} NAMES lib${library}.a ${library}
                 HINTS ${${name}_STATIC_LIBRARY_DIRS})
    if(FILE_OF_${library})
      target_link_libraries(System::${name} INTERFACE ${FILE_OF_${library}})
    endif()
  endforeach()
endfunction()
