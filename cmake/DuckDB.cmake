# Defines DuckDB::DuckDB. An installed DuckDB is used if there is one (name its folder with
# -DDuckDB_ROOT=DIR), with or without a CMake package. Otherwise the library and its header come from
# the npm packages that DuckDB's makers publish, pinned by checksum and unpacked into .deps/.

find_package(DuckDB 1.5 CONFIG QUIET)
if(TARGET duckdb)
  add_library(DuckDB::DuckDB INTERFACE IMPORTED)
  target_link_libraries(DuckDB::DuckDB INTERFACE duckdb)
  target_include_directories(DuckDB::DuckDB INTERFACE ${DuckDB_INCLUDE_DIRS})
  return()
endif()

set(duckdb_cache "${PROJECT_SOURCE_DIR}/.deps/duckdb-1.5.6")

# Unpacks the members that follow the checksum. The last one shows that all are there.
function(unpack_from_npm package sha256)
  list(GET ARGN -1 last)
  get_filename_component(name "${last}" NAME)
  if(EXISTS "${duckdb_cache}/${name}")
    return()
  endif()
  find_program(NPM npm REQUIRED)
  message(STATUS "Fetching the npm package ${package}")
  set(scratch "${duckdb_cache}/unpacking")
  file(MAKE_DIRECTORY "${scratch}")
  execute_process(COMMAND "${NPM}" pack --loglevel=error "${package}" WORKING_DIRECTORY "${scratch}"
                  OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "npm could not fetch ${package}. Install DuckDB and pass -DDuckDB_ROOT=DIR.")
  endif()
  file(SHA256 "${scratch}/${archive}" actual)
  if(NOT actual STREQUAL sha256)
    message(FATAL_ERROR "${package} has the checksum ${actual}; expected ${sha256}.")
  endif()
  file(ARCHIVE_EXTRACT INPUT "${scratch}/${archive}" DESTINATION "${scratch}" PATTERNS ${ARGN})
  foreach(member IN LISTS ARGN)
    get_filename_component(name "${member}" NAME)
    file(RENAME "${scratch}/${member}" "${duckdb_cache}/${name}")
  endforeach()
  file(REMOVE_RECURSE "${scratch}")
endfunction()

find_library(DUCKDB_LIBRARY duckdb HINTS ${DuckDB_ROOT} PATH_SUFFIXES lib)
find_path(DUCKDB_INCLUDE_DIR duckdb.h HINTS ${DuckDB_ROOT} PATH_SUFFIXES include)

if(NOT DUCKDB_LIBRARY OR NOT DUCKDB_INCLUDE_DIR)
  if(DuckDB_ROOT)
    message(FATAL_ERROR "${DuckDB_ROOT} lacks libduckdb.so or duckdb.h.")
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    unpack_from_npm(@duckdb/node-bindings-linux-x64@1.5.6-r.1
      1b9f82478539bb9a1d1df44bd103121a12ae52142c07158dc52b97d2ec1d69ff
      package/libduckdb.so package/LICENSE)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    unpack_from_npm(@duckdb/node-bindings-linux-arm64@1.5.6-r.1
      3a45a6305b3235a781ed9de25aa795a3862acd042782d1f864e1bdb656de212b
      package/libduckdb.so package/LICENSE)
  else()
    message(FATAL_ERROR "Install DuckDB 1.5 for ${CMAKE_SYSTEM_PROCESSOR} and pass -DDuckDB_ROOT=DIR.")
  endif()
  # The 1.5 packages have no header. Every function in this one is in the 1.5 library.
  unpack_from_npm(duckdb@1.4.4 5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed
    package/src/duckdb/src/include/duckdb.h)
  set(DUCKDB_LIBRARY "${duckdb_cache}/libduckdb.so")
  set(DUCKDB_INCLUDE_DIR "${duckdb_cache}")
  set(DUCKDB_LICENCE "${duckdb_cache}/LICENSE")
  set(DUCKDB_FETCHED ON)
endif()

add_library(DuckDB::DuckDB SHARED IMPORTED)
set_target_properties(DuckDB::DuckDB PROPERTIES
  IMPORTED_LOCATION "${DUCKDB_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${DUCKDB_INCLUDE_DIR}")
