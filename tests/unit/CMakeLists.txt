# Each test_NAME.c is a cmocka program that may call the library's inner functions.
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  return()
endif()

add_custom_target(unit_tests)
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS tests)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE ebb_core PkgConfig::CMOCKA)
  add_dependencies(unit_tests ${name})
endforeach()
