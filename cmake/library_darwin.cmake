# libbailiff for macOS: the shared library alone, in which only the public functions are visible.
file(GLOB LIBRARY_SOURCES CONFIGURE_DEPENDS library/*.c)
add_library(library_shared SHARED ${LIBRARY_SOURCES} library/gateway/program_darwin.c)
target_link_libraries(library_shared PRIVATE backends reader)
set_target_properties(library_shared PROPERTIES OUTPUT_NAME bailiff VERSION ${PROJECT_VERSION}
                      SOVERSION 0)

add_executable(bailiff-gateway library/gateway/main.c)
target_link_libraries(bailiff-gateway PRIVATE backends reader)

install(TARGETS bailiff-gateway DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/bailiff COMPONENT library)
install(TARGETS library_shared LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT library)
install(FILES engine/include/bailiff.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT library)
