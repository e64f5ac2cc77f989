# What `make install` installs and `make deb` packs. All paths are relative to the prefix, so an
# installed tree works wherever it is moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(ebb_summary "Keeps a DuckDB warehouse in step with its sources, deletions included")

# The command and the library

file(RELATIVE_PATH lib_from_bin "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(ebb PROPERTIES INSTALL_RPATH "$ORIGIN/${lib_from_bin}")
set_target_properties(ebb_shared PROPERTIES EXPORT_NAME ebb)
install(TARGETS ebb)
install(TARGETS ebb_shared EXPORT ebb INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES ../include/ebb.h TYPE INCLUDE)

# A fetched DuckDB goes in a folder of ebb's own, where it cannot shadow another program's.
if(DUCKDB_FETCHED)
  set_target_properties(ebb_shared PROPERTIES INSTALL_RPATH "$ORIGIN/ebb")
  install(FILES "${DUCKDB_LIBRARY}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/ebb")
  install(FILES "${DUCKDB_LICENCE}" TYPE DOC RENAME LICENSE.duckdb)
else()
  set_target_properties(ebb_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

# For programs that link it

set(cmake_folder "${CMAKE_INSTALL_LIBDIR}/cmake/ebb")
install(EXPORT ebb NAMESPACE ebb:: FILE ebb-config.cmake DESTINATION "${cmake_folder}")
write_basic_package_version_file(ebb-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/ebb-config-version.cmake" DESTINATION "${cmake_folder}")

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(ebb.pc.in ebb.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/ebb.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# The manual and the completions

add_executable(ebb_manual manual.c man_page.c completion.c)
target_include_directories(ebb_manual PRIVATE ../src/cli)
target_link_libraries(ebb_manual PRIVATE ebb_cli)

function(install_generated kind name folder)
  add_custom_command(OUTPUT ${name} COMMAND ebb_manual ${kind} ${name} DEPENDS ebb_manual VERBATIM)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}" DESTINATION "${folder}")
endfunction()

install_generated(man ebb.1 "${CMAKE_INSTALL_MANDIR}/man1")
install_generated(bash ebb "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install_generated(fish ebb.fish "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
install_generated(zsh _ebb "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
add_custom_target(manual ALL DEPENDS ebb.1 "${CMAKE_CURRENT_BINARY_DIR}/ebb" ebb.fish _ebb)

install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)
# The permissions are stated, since those of a clone follow its owner's umask.
install(DIRECTORY ../docs ../examples TYPE DOC
  REGEX "/(__pycache__|[^/]*\\.duckdb[^/]*)$" EXCLUDE
  REGEX "/(run|[^/]*\\.py)$" PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# The Debian package

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ebb developers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${ebb_summary}")
set(CPACK_PACKAGE_DESCRIPTION
  "ebb finds the rows that have left a source, holds back deletions that look
like accidents, carries the rest through to derived tables, and can say
afterwards why each row went or stayed. It is a command and a C library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/debian.cmake")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libpq5, libcurl4") # loaded only when a command connects
# Written here because CPack's own shlibs file comes with a warning about the private DuckDB.
set(control "${CMAKE_CURRENT_BINARY_DIR}/control")
file(WRITE "${control}/shlibs" "libebb 0 ebb (= ${PROJECT_VERSION})\n")
file(WRITE "${control}/triggers" "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${control}/shlibs" "${control}/triggers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
