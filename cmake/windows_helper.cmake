# The Windows side of the `windows` backend. Without mingw-w64, that backend says what is missing.
find_program(MINGW_CC x86_64-w64-mingw32-gcc)
if(MINGW_CC)
  file(GLOB WINDOWS_SOURCES CONFIGURE_DEPENDS backends/windows/helper/*.c)
  file(GLOB WINDOWS_HEADERS CONFIGURE_DEPENDS backends/windows/helper/*.h)
  add_custom_command(OUTPUT bailiff-windows.exe
                     COMMAND ${MINGW_CC} -std=gnu11 -Os -s -Wall -Wextra -Wconversion -Wshadow
                             -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla -Werror
                             -DUNICODE -D_WIN32_WINNT=0x0A00 -I${PROJECT_SOURCE_DIR}
                             -Wl,--no-insert-timestamp -o bailiff-windows.exe ${WINDOWS_SOURCES}
                             -ladvapi32 -lshell32
                     DEPENDS ${WINDOWS_SOURCES} ${WINDOWS_HEADERS} backends/windows/protocol.h
                     VERBATIM)
  add_custom_target(windows_helper ALL DEPENDS bailiff-windows.exe)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bailiff-windows.exe
          DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/bailiff)
endif()

# Never built. It lists the sources for the linter, whose .clang-tidy beside them targets mingw-w64.
file(GLOB WINDOWS_LINTED CONFIGURE_DEPENDS backends/windows/helper/*.c tests/cross/*.c)
add_library(windows_linted OBJECT EXCLUDE_FROM_ALL ${WINDOWS_LINTED})
set_target_properties(windows_linted PROPERTIES POSITION_INDEPENDENT_CODE OFF)
