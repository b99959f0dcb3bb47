# Makes the target System::DUKTAPE. Debian has no archive of Duktape but ships its one source file,
# and compiling that keeps the program static.
find_file(DUKTAPE_SOURCE duktape.c PATH_SUFFIXES share/duktape)
if(NOT DUKTAPE_SOURCE OR NOT BAILIFF_STATIC)
  system_library(DUKTAPE duktape)
  return()
endif()

add_library(duktape STATIC ${DUKTAPE_SOURCE})
add_library(System::DUKTAPE ALIAS duktape)
# Expressions are short, and optimising their interpreter would be most of a clean build.
set_target_properties(duktape PROPERTIES
                      COMPILE_OPTIONS "-w;-O0;-g0;-fstack-protector-strong;-fvisibility=hidden"
                      INCLUDE_DIRECTORIES "" EXPORT_COMPILE_COMMANDS OFF)
get_filename_component(DUKTAPE_DIRECTORY ${DUKTAPE_SOURCE} DIRECTORY)
target_include_directories(duktape SYSTEM INTERFACE ${DUKTAPE_DIRECTORY})
target_link_libraries(duktape PUBLIC m)
