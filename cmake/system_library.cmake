# system_library(NAME MODULE...) makes the target System::NAME from pkg-config modules.
# Loading a shared library costs each run more than deciding on the command does, so archives are
# preferred.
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
      if(NOT FILE_OF_${library} MATCHES "\\.a$")
        set_property(GLOBAL PROPERTY NEEDS_SHARED_LIBRARIES ON)
      endif()
    endif()
  endforeach()
endfunction()

# With an archive of everything, the C library too, the program needs no dynamic loader. The linker
# then warns of dlopen, which only SQLite's unused extensions call, of getpwuid_r, which is
# called only when HOME is not set, and of getaddrinfo, which is kept to its built-in sources.
function(link_statically_if_possible target)
  get_property(needs_shared GLOBAL PROPERTY NEEDS_SHARED_LIBRARIES)
  if(BAILIFF_STATIC AND NOT BAILIFF_SANITIZE AND NOT needs_shared)
    set(CMAKE_REQUIRED_FLAGS -fPIE)
    set(CMAKE_REQUIRED_LIBRARIES m)
    check_linker_flag(C -static-pie LINKS_STATIC_PIE)
    if(LINKS_STATIC_PIE)
      target_link_options(${target} PRIVATE -static-pie)
    endif()
  endif()
endfunction()
