# The helper of the `e2b` backend. Loading libcurl would double the time of every run, so nothing
# else links it. Without libcurl, that backend says what is missing.
pkg_check_modules(CURL IMPORTED_TARGET libcurl>=7.66)
if(NOT CURL_FOUND)
  return()
endif()

find_package(Threads REQUIRED)
file(GLOB E2B_HELPER_SOURCES CONFIGURE_DEPENDS backends/e2b/helper/*.c)
add_executable(bailiff-e2b ${E2B_HELPER_SOURCES} backends/e2b/slot.c)
target_link_libraries(bailiff-e2b PRIVATE engine PkgConfig::CURL Threads::Threads)
add_dependencies(bailiff bailiff-e2b)
install(TARGETS bailiff-e2b DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/bailiff)
