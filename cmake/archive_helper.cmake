# The helper that packs and reads the copy of a workspace. libarchive loads many other libraries, so
# nothing else links it. Without libarchive, a run on a copy says what is missing.
pkg_check_modules(ARCHIVE IMPORTED_TARGET libarchive>=3.4)
if(NOT ARCHIVE_FOUND)
  return()
endif()

file(GLOB ARCHIVE_HELPER_SOURCES CONFIGURE_DEPENDS backends/common/transfer/helper/*.c)
add_executable(bailiff-archive ${ARCHIVE_HELPER_SOURCES} backends/common/transfer/member.c)
target_link_libraries(bailiff-archive PRIVATE engine PkgConfig::ARCHIVE)
add_dependencies(bailiff bailiff-archive)
install(TARGETS bailiff-archive DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/bailiff)
