# libbailiff, shared and static, with its pkg-config and CMake package files. Both are made from one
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
set(OBJECTS $<TARGET_OBJECTS:library_api> $<TARGET_OBJECTS:reader>)
add_custom_command(OUTPUT libbailiff.o
                   COMMAND ${CMAKE_C_COMPILER} ${PARTIAL_FLAGS} -r -nostdlib -o libbailiff-whole.o
                           ${OBJECTS} ${ARCHIVES}
                   COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=bailiff_*
                           libbailiff-whole.o libbailiff.o
                   BYPRODUCTS libbailiff-whole.o
                   DEPENDS library_api reader ${OBJECTS} ${ARCHIVES}
                   COMMAND_EXPAND_LISTS VERBATIM)

set(VERSION_SCRIPT ${PROJECT_SOURCE_DIR}/cmake/bailiff.map)
add_library(library_static STATIC ${PROJECT_BINARY_DIR}/libbailiff.o)
add_library(library_shared SHARED ${PROJECT_BINARY_DIR}/libbailiff.o)
add_dependencies(library_shared library_static) # or Make would write the object twice at once
target_link_libraries(library_static INTERFACE ${STATIC_FLAGS})
target_link_libraries(library_shared PRIVATE ${SHARED_FLAGS})
# nodelete, because an abandoned look-up of a name can outlast dlclose.
target_link_options(library_shared PRIVATE LINKER:--version-script=${VERSION_SCRIPT} LINKER:-z,nodelete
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
