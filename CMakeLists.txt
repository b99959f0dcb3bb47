cmake_minimum_required(VERSION 3.18)
project(bailiff VERSION 0.1.0 LANGUAGES C)

option(BAILIFF_TESTS "Build the unit tests (needs cmocka)" OFF)
option(BAILIFF_WERROR "Treat warnings as errors" OFF)
option(BAILIFF_STATIC "Link the system's static libraries where it has them: a run starts 2 ms sooner" ON)
option(BAILIFF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BAILIFF_FUZZ "Build the fuzz targets (needs Clang and BAILIFF_SANITIZE)" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

add_compile_definitions(_GNU_SOURCE BAILIFF_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wformat=2 -Wvla -fstack-protector-strong -fvisibility=hidden)
add_link_options(LINKER:--as-needed LINKER:-z,relro LINKER:-z,now LINKER:--gc-sections)
include(CheckLinkerFlag)
check_linker_flag(C "LINKER:--fatal-warnings,-z,pack-relative-relocs" PACKS_RELOCATIONS)
if(PACKS_RELOCATIONS)
  add_link_options(LINKER:-z,pack-relative-relocs)
endif()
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
system_library(YAML yaml-0.1)
system_library(ENGINE_LIBS sqlite3 jansson libpcre2-8 libsodium)
system_library(SECCOMP libseccomp)
system_library(CURSES ncursesw)
include(cmake/duktape.cmake)

# data/ and presets/ become C, through the engine's own YAML reader.
set(READER_SOURCES arena.c doc.c doc_read.c error.c file.c path.c text.c vector.c)
list(TRANSFORM READER_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/engine/base/)
add_library(reader OBJECT ${READER_SOURCES})
target_link_libraries(reader PUBLIC System::YAML)
add_executable(embed_data cmake/embed_data.c)
target_link_libraries(embed_data PRIVATE reader)
file(GLOB_RECURSE BUNDLED RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
     data/*.yaml presets/*.yaml)
list(FILTER BUNDLED EXCLUDE REGEX "^data/examples/")
add_custom_command(OUTPUT bundled.c
                   COMMAND embed_data ${PROJECT_BINARY_DIR}/bundled.c ${PROJECT_SOURCE_DIR} ${BUNDLED}
                   DEPENDS embed_data ${BUNDLED} VERBATIM)

file(GLOB_RECURSE ENGINE_SOURCES CONFIGURE_DEPENDS engine/*.c)
list(REMOVE_ITEM ENGINE_SOURCES ${READER_SOURCES})
add_library(engine STATIC ${ENGINE_SOURCES} bundled.c)
target_link_libraries(engine PUBLIC reader System::ENGINE_LIBS System::SECCOMP System::DUKTAPE)

# The seccomp filters are compiled now, which saves a millisecond on every run.
add_executable(generate_filters backends/process/generate/filters.c)
target_link_libraries(generate_filters PRIVATE System::SECCOMP)
add_custom_command(OUTPUT filter_programs.c
                   COMMAND generate_filters ${PROJECT_BINARY_DIR}/filter_programs.c
                   DEPENDS generate_filters VERBATIM)

file(GLOB_RECURSE BACKEND_SOURCES CONFIGURE_DEPENDS backends/*.c)
list(FILTER BACKEND_SOURCES EXCLUDE REGEX "/backends/(process/generate|library)/")
add_library(backends STATIC ${BACKEND_SOURCES} filter_programs.c)
target_link_libraries(backends PUBLIC engine)

file(GLOB_RECURSE TUI_SOURCES CONFIGURE_DEPENDS tui/*.c)
list(REMOVE_ITEM TUI_SOURCES ${PROJECT_SOURCE_DIR}/tui/main.c)
add_library(tui STATIC ${TUI_SOURCES})
target_link_libraries(tui PUBLIC backends System::CURSES)

add_executable(bailiff tui/main.c)
target_link_libraries(bailiff PRIVATE tui)
link_statically_if_possible(bailiff)
install(TARGETS bailiff)
install(DIRECTORY data/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/bailiff)

include(cmake/library.cmake)

add_executable(fill_history EXCLUDE_FROM_ALL tests/bench/fill_history.c)
target_link_libraries(fill_history PRIVATE engine)

if(BAILIFF_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
if(BAILIFF_TESTS OR BAILIFF_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/packaging.cmake OPTIONAL)
