# libbailiff, shared and static, with its pkg-config and CMake package files. Each is made from one
# object, linked from those that the program uses, in which only the public functions are global.
include(CMakePackageConfigHelpers)

file(GLOB LIBRARY_SOURCES CONFIGURE_DEPENDS library/*.c)
add_library(library_api OBJECT ${LIBRARY_SOURCES})
target_link_libraries(library_api PRIVATE backends)

set(ARCHIVES $<TARGET_FILE:backends> $<TARGET_FILE:engine>)
set(DEPENDENCIES YAML ENGINE_LIBS SECCOMP)
if(TARGET duktape)
  list(APPEND ARCHIVES $<TARGET_FILE:duktape>)
else()
  list(APPEND DEPENDENCIES DUKTAPE)
endif()
# The system's archives are not made for use in a shared library, so these are the plain flags.
set(SHARED_FLAGS "")
set(STATIC_FLAGS "")
foreach(dependency ${DEPENDENCIES})
  list(APPEND SHARED_FLAGS ${${dependency}_LDFLAGS})
  list(APPEND STATIC_FLAGS ${${dependency}_STATIC_LDFLAGS})
endforeach()
list(APPEND SHARED_FLAGS -lm -pthread)
list(APPEND STATIC_FLAGS -lm -pthread)

# Under link-time optimisation, objcopy needs machine code and not the compiler's own form.
separate_arguments(PARTIAL_FLAGS UNIX_COMMAND "${CMAKE_C_FLAGS}")
list(FILTER PARTIAL_FLAGS INCLUDE REGEX "^-(flto|m)")
if(PARTIAL_FLAGS MATCHES "-flto" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  list(APPEND PARTIAL_FLAGS -flinker-output=nolto-rel)
endif()
# Each carries the program for the gateway's children. The shared library's uses the system's C
# library, and the static one's needs nothing.
foreach(kind shared static)
  add_executable(gateway_${kind} library/gateway/main.c)
  target_link_libraries(gateway_${kind} PRIVATE backends)
  target_link_options(gateway_${kind} PRIVATE -s)
  set(IMAGE ${PROJECT_BINARY_DIR}/gateway_${kind})
  add_library(gateway_image_${kind} OBJECT library/gateway/program_linux.c)
  target_compile_definitions(gateway_image_${kind} PRIVATE GATEWAY_IMAGE="${IMAGE}")
  target_compile_options(gateway_image_${kind} PRIVATE -fno-lto) # its symbols are in assembly
  add_dependencies(gateway_image_${kind} gateway_shared gateway_static)
  set_property(SOURCE library/gateway/program_linux.c APPEND PROPERTY OBJECT_DEPENDS ${IMAGE})

  set(OBJECTS $<TARGET_OBJECTS:library_api> $<TARGET_OBJECTS:reader>
              $<TARGET_OBJECTS:gateway_image_${kind}>)
  add_custom_command(OUTPUT libbailiff-${kind}.o
                     COMMAND ${CMAKE_C_COMPILER} ${PARTIAL_FLAGS} -r -nostdlib -o libbailiff-${kind}-whole.o
                             ${OBJECTS} ${ARCHIVES}
                     COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=bailiff_*
                             libbailiff-${kind}-whole.o libbailiff-${kind}.o
                     BYPRODUCTS libbailiff-${kind}-whole.o
                     DEPENDS library_api reader gateway_image_${kind} ${OBJECTS} ${ARCHIVES}
                     COMMAND_EXPAND_LISTS VERBATIM)
endforeach()
link_statically_if_possible(gateway_static)

set(VERSION_SCRIPT ${PROJECT_SOURCE_DIR}/cmake/bailiff.map)
add_library(library_static STATIC ${PROJECT_BINARY_DIR}/libbailiff-static.o)
add_library(library_shared SHARED ${PROJECT_BINARY_DIR}/libbailiff-shared.o)
target_link_libraries(library_static INTERFACE ${STATIC_FLAGS})
target_link_libraries(library_shared PRIVATE ${SHARED_FLAGS})
target_link_options(library_shared PRIVATE LINKER:--version-script=${VERSION_SCRIPT}
                    $<$<NOT:$<BOOL:${BAILIFF_SANITIZE}>>:LINKER:--no-undefined>)
set_target_properties(library_static library_shared PROPERTIES OUTPUT_NAME bailiff LINKER_LANGUAGE C)
set_target_properties(library_static PROPERTIES EXPORT_NAME static)
set_target_properties(library_shared PROPERTIES EXPORT_NAME bailiff VERSION ${PROJECT_VERSION}
                      SOVERSION 0 LINK_DEPENDS ${VERSION_SCRIPT})

# Every path in the package files is relative to the file itself, so the prefix can move.
set(PC_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH PC_TO_PREFIX ${PC_DIRECTORY} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH PC_TO_INCLUDES ${PC_DIRECTORY} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN STATIC_FLAGS " " PRIVATE_FLAGS)
configure_file(cmake/bailiff.pc.in bailiff.pc @ONLY)
write_basic_package_version_file(bailiff-config-version.cmake COMPATIBILITY SameMajorVersion)

set(PACKAGE_DIRECTORY ${CMAKE_INSTALL_LIBDIR}/cmake/bailiff)
install(TARGETS library_shared library_static EXPORT bailiff
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT library
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT bailiff NAMESPACE bailiff:: FILE bailiff-config.cmake
        DESTINATION ${PACKAGE_DIRECTORY} COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/bailiff-config-version.cmake
        DESTINATION ${PACKAGE_DIRECTORY} COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/bailiff.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
install(FILES engine/include/bailiff.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT library)

# The tests build these against an installed copy. They are named here for the linter's sake.
add_library(library_users OBJECT EXCLUDE_FROM_ALL examples/run.c
  tests/e2e/support/library_host.c)
target_include_directories(library_users PRIVATE engine/include)
