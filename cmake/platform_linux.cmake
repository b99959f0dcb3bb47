set(FOREIGN_SOURCES "_darwin\\.c$")

add_compile_definitions(_GNU_SOURCE)
add_link_options(LINKER:--as-needed LINKER:-z,relro LINKER:-z,now LINKER:--gc-sections)
include(CheckLinkerFlag)
check_linker_flag(C "LINKER:--fatal-warnings,-z,pack-relative-relocs" PACKS_RELOCATIONS)
if(PACKS_RELOCATIONS)
  add_link_options(LINKER:-z,pack-relative-relocs)
endif()

system_library(SECCOMP libseccomp)
set(PLATFORM_LIBRARIES System::SECCOMP)

# The seccomp filters are compiled now, which saves a millisecond on every run.
add_executable(generate_filters backends/common/process/seccomp/generate/filters.c)
target_link_libraries(generate_filters PRIVATE System::SECCOMP)
add_custom_command(OUTPUT filter_programs.c
                   COMMAND generate_filters ${PROJECT_BINARY_DIR}/filter_programs.c
                   DEPENDS generate_filters VERBATIM)
set(PLATFORM_GENERATED filter_programs.c)
