cmake_minimum_required(VERSION 3.18)
project(bailiff VERSION 0.1.0 LANGUAGES C)

option(BAILIFF_TESTS "Build the unit tests (needs cmocka)" OFF)
option(BAILIFF_WERROR "Treat warnings as errors" OFF)
option(BAILIFF_STATIC "Link the system's static libraries where it has them: a run starts 2 ms sooner" ON)
option(BAILIFF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BAILIFF_FUZZ "Build the fuzz targets (needs Clang and BAILIFF_SANITIZE)" OFF)
set(BAILIFF_EMBED_DATA "" CACHE FILEPATH "When cross-compiling: embed_data, from a native build")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

add_compile_definitions(BAILIFF_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wvla -fstack-protector-strong -fvisibility=hidden)
include_directories(${PROJECT_SOURCE_DIR})
if(BAILIFF_WERROR)
  add_compile_options(-Werror)
endif()
if(BAILIFF_SANITIZE)
  add_compile_definitions(BAILIFF_SANITIZED)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
endif()
if(BAILIFF_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)
include(cmake/system_library.cmake)
include(cmake/platform.cmake)
system_library(YAML yaml-0.1)
system_library(ENGINE_LIBS sqlite3 jansson libpcre2-8 libsodium)
system_library(CURSES ncursesw)
include(cmake/duktape.cmake)

# data/ and presets/ become C, through the engine's own YAML reader.
set(READER_SOURCES arena.c doc.c doc_hint.c doc_read.c error.c file.c path.c text.c utf8.c vector.c
    ${PLATFORM_LIBC})
list(TRANSFORM READER_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/engine/base/)
add_library(reader OBJECT ${READER_SOURCES})
target_link_libraries(reader PUBLIC System::YAML)
if(CMAKE_CROSSCOMPILING AND BAILIFF_EMBED_DATA)
  add_executable(embed_data IMPORTED)
  set_target_properties(embed_data PROPERTIES IMPORTED_LOCATION ${BAILIFF_EMBED_DATA})
else()
  add_executable(embed_data cmake/embed_data.c)
  target_link_libraries(embed_data PRIVATE reader)
endif()
file(GLOB_RECURSE BUNDLED RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     data/*.yaml presets/*.yaml)
list(FILTER BUNDLED EXCLUDE REGEX "^data/examples/")
add_custom_command(OUTPUT bundled.c
                   COMMAND embed_data ${PROJECT_BINARY_DIR}/bundled.c ${PROJECT_SOURCE_DIR} ${BUNDLED}
                   DEPENDS embed_data ${BUNDLED} VERBATIM)

file(GLOB_RECURSE ENGINE_SOURCES CONFIGURE_DEPENDS engine/*.c)
list(REMOVE_ITEM ENGINE_SOURCES ${READER_SOURCES})
keep_for_platform(ENGINE_SOURCES)
add_library(engine STATIC ${ENGINE_SOURCES} bundled.c)
target_link_libraries(engine PUBLIC reader System::ENGINE_LIBS ${PLATFORM_LIBRARIES} System::DUKTAPE)

file(GLOB_RECURSE BACKEND_SOURCES CONFIGURE_DEPENDS backends/*.c)
list(FILTER BACKEND_SOURCES EXCLUDE REGEX "/backends/(process/generate|e2b/helper|windows/helper|library)/")
keep_for_platform(BACKEND_SOURCES)
add_library(backends STATIC ${BACKEND_SOURCES} ${PLATFORM_GENERATED})
target_link_libraries(backends PUBLIC engine)
set(HELPERS ${CMAKE_INSTALL_FULL_LIBEXECDIR}/bailiff)
file(RELATIVE_PATH TO_HELPERS ${CMAKE_INSTALL_FULL_BINDIR} ${HELPERS})
set_property(SOURCE backends/process/helper.c APPEND PROPERTY COMPILE_DEFINITIONS
             HELPERS_DIRECTORY="${HELPERS}" HELPERS_FROM_PROGRAM="${TO_HELPERS}")

file(GLOB_RECURSE TUI_SOURCES CONFIGURE_DEPENDS tui/*.c)
list(REMOVE_ITEM TUI_SOURCES ${PROJECT_SOURCE_DIR}/tui/main.c)
keep_for_platform(TUI_SOURCES)
add_library(tui STATIC ${TUI_SOURCES})
target_link_libraries(tui PUBLIC backends System::CURSES)

add_executable(bailiff tui/main.c)
target_link_libraries(bailiff PRIVATE tui)
link_statically_if_possible(bailiff)
install(TARGETS bailiff)
install(DIRECTORY data/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/bailiff)

include(cmake/library_${PLATFORM}.cmake)
include(cmake/windows_helper.cmake)

include(cmake/remote_helper.cmake)

add_executable(fill_history EXCLUDE_FROM_ALL tests/bench/fill_history.c)
target_link_libraries(fill_history PRIVATE engine)

# For the end-to-end tests: the program, with a wall clock that they can move.
if(PLATFORM STREQUAL "linux")
  add_executable(bailiff-shifted EXCLUDE_FROM_ALL tui/main.c tests/e2e/shifted_clock.c)
  target_link_libraries(bailiff-shifted PRIVATE tui)
  target_link_options(bailiff-shifted PRIVATE LINKER:--wrap=clock_gettime,--wrap=time)
  # The conformance suite builds this itself. Here it gives the linter its flags.
  add_library(conformance_tool OBJECT EXCLUDE_FROM_ALL tests/e2e/conformance_tool.c)
endif()

if(BAILIFF_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
if(BAILIFF_TESTS OR BAILIFF_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/packaging.cmake OPTIONAL)
