# Runs at install time, because `cmake --install --prefix` can still move the program.
function(install_apparmor_profile template bindir datadir)
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  get_filename_component(program "${bindir}/bailiff" ABSOLUTE BASE_DIR "${prefix}")
  get_filename_component(directory "${datadir}/bailiff/apparmor" ABSOLUTE BASE_DIR "${prefix}")
  # AppArmor reads the path as a pattern.
  string(REGEX REPLACE "([][{}*?^\"\\\\])" "\\\\\\1" BAILIFF_PROGRAM "${program}")
  file(READ "${template}" profile)
  string(CONFIGURE "${profile}" profile @ONLY)
  file(INSTALL "${template}" DESTINATION "${directory}")
  file(WRITE "$ENV{DESTDIR}${directory}/bailiff" "${profile}")
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()
