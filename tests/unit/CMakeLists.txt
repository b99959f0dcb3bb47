# Each test_NAME.c is one cmocka program. They share the helpers in support/.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
file(GLOB TEST_SOURCES CONFIGURE_DEPENDS */test_*.c)
file(GLOB SUPPORT_SOURCES CONFIGURE_DEPENDS support/*.c)

add_library(test_support STATIC ${SUPPORT_SOURCES})
target_link_libraries(test_support PUBLIC tui PkgConfig::CMOCKA)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(ISOLATE ${PROJECT_SOURCE_DIR}/tests/isolate --show ${PROJECT_BINARY_DIR})
endif()

foreach(source ${TEST_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${ISOLATE} $<TARGET_FILE:${name}>)
endforeach()
target_compile_definitions(test_seatbelt PRIVATE
                           GOLDEN_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/backends/golden")
