# Chooses the system. A source named NAME_linux.c or NAME_darwin.c is built only for that one.
# platform_SYSTEM.cmake sets its flags, and these:
#   FOREIGN_SOURCES     a pattern for the sources that it leaves out
#   PLATFORM_LIBC       sources in engine/base that complete its C library
#   PLATFORM_LIBRARIES  what the engine links beyond the usual
#   PLATFORM_GENERATED  generated sources of the backends
string(TOLOWER ${CMAKE_SYSTEM_NAME} PLATFORM)
if(NOT PLATFORM MATCHES "^(linux|darwin)$")
  message(FATAL_ERROR "Bailiff builds for Linux and macOS, not ${CMAKE_SYSTEM_NAME}. On Windows, use WSL2.")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/platform_${PLATFORM}.cmake)

# Matches below the project's root, whatever the directories above it are called.
function(keep_for_platform list)
  set(kept "")
  foreach(source ${${list}})
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
    if(NOT name MATCHES "${FOREIGN_SOURCES}")
      list(APPEND kept ${source})
    endif()
  endforeach()
  set(${list} ${kept} PARENT_SCOPE)
endfunction()
