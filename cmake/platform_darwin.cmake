set(FOREIGN_SOURCES "_linux\\.c$|^backends/(linux|landlock|bubblewrap)/")
set(PLATFORM_LIBC libc_darwin.c)
set(BAILIFF_STATIC OFF) # macOS has no static programs

add_compile_definitions(_DARWIN_C_SOURCE NCURSES_WIDECHAR=1)
# Whole-number constants are enums here, and Clang would object to each that meets a double.
add_compile_options(-Wno-enum-float-conversion)
add_compile_options("SHELL:-include \"${PROJECT_SOURCE_DIR}/engine/base/libc_darwin.h\"")
