# What is installed beside the program: its manual, completions and AppArmor profile.
set(PACKAGING ${PROJECT_SOURCE_DIR}/packaging)

file(GLOB GENERATOR_SOURCES CONFIGURE_DEPENDS ${PACKAGING}/generate/*.c)
add_executable(generate_manuals ${GENERATOR_SOURCES})
target_link_libraries(generate_manuals PRIVATE tui)

string(TIMESTAMP MANUAL_DATE %Y-%m-%d UTC)
set(GENERATED "@GENERATED@") # left in each template, for generate_manuals
set(MANUALS)
macro(install_generated format name directory installed_name)
  configure_file(${PACKAGING}/templates/${name} manuals/${name}.in @ONLY)
  add_custom_command(OUTPUT manuals/${name}
                     COMMAND generate_manuals ${format} ${PROJECT_BINARY_DIR}/manuals/${name}.in
                             ${PROJECT_BINARY_DIR}/manuals/${name}
                     DEPENDS generate_manuals ${PROJECT_BINARY_DIR}/manuals/${name}.in VERBATIM)
  install(FILES ${PROJECT_BINARY_DIR}/manuals/${name} DESTINATION ${directory}
          RENAME ${installed_name})
  list(APPEND MANUALS manuals/${name})
endmacro()
install_generated(man bailiff.1 ${CMAKE_INSTALL_MANDIR}/man1 bailiff.1)
install_generated(bash bailiff.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions bailiff)
install_generated(zsh _bailiff ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _bailiff)
install_generated(fish bailiff.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d bailiff.fish)
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR) # or the generator cannot run
  add_custom_target(manual ALL DEPENDS ${MANUALS})
endif()

install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs screenshots DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(APPLE)
  return()
endif()
install(SCRIPT ${PACKAGING}/apparmor/install.cmake)
install(CODE "install_apparmor_profile([[${PACKAGING}/apparmor/bailiff]]
                [[${CMAKE_INSTALL_BINDIR}]] [[${CMAKE_INSTALL_DATADIR}]])")
