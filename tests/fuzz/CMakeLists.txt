# Each fuzz_NAME.c is one libFuzzer program, with NAME.dict and the seeds in NAME.seeds. Without
# BAILIFF_FUZZ they are only compiled, so that they keep up with the engine and are linted.
file(GLOB FUZZ_SOURCES CONFIGURE_DEPENDS fuzz_*.c)
if(NOT BAILIFF_FUZZ)
  add_library(fuzz_objects OBJECT ${FUZZ_SOURCES} harness.c)
  target_link_libraries(fuzz_objects PRIVATE engine)
  return()
endif()

foreach(source ${FUZZ_SOURCES})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source} harness.c)
  target_link_libraries(${name} PRIVATE engine)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_sources(fuzz_mcp PRIVATE ${PROJECT_SOURCE_DIR}/tui/agent/mcp_wire.c)
target_sources(fuzz_dns PRIVATE ${PROJECT_SOURCE_DIR}/backends/linux/dns_wire.c)
target_link_libraries(fuzz_proxy PRIVATE backends)
target_link_libraries(fuzz_archive PRIVATE backends)
