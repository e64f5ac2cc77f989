cmake_minimum_required(VERSION 3.18)
project(ebb VERSION 0.1.0 LANGUAGES C)

option(EBB_WERROR "Treat compiler warnings as errors" OFF)
option(EBB_FUZZ "Build the fuzz targets with libFuzzer, which needs clang" OFF)
set(EBB_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
# Packing two fresh words into one vector stalls the loops that run for each record.
add_compile_options(-fno-tree-slp-vectorize)
if(EBB_WERROR)
  add_compile_options(-Werror)
endif()
if(EBB_SANITIZE)
  add_compile_options(-fsanitize=${EBB_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${EBB_SANITIZE})
endif()
if(EBB_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/DuckDB.cmake)
include(cmake/EmbedAssets.cmake)
include(cmake/EmbedScript.cmake)
include(cmake/EmbedSql.cmake)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET libxxhash jansson libisal libzstd libarchive nettle
  libxml-2.0 libxslt libexslt libmicrohttpd libsodium)
# Only their headers: the libraries themselves are loaded when a command connects.
pkg_check_modules(CLIENTS REQUIRED libpq libcurl>=7.80)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(src/intake/hash_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
embed_sql(sql_headers "${PROJECT_SOURCE_DIR}/src" "${PROJECT_BINARY_DIR}/generated")
set(hmis_rules "${PROJECT_BINARY_DIR}/generated/hmis/rules.hrf.h")
embed_script(HMIS_RULES "${hmis_rules}"
  "${PROJECT_SOURCE_DIR}/src/hmis/files.hrf" "${PROJECT_SOURCE_DIR}/src/hmis/rules.hrf")
add_custom_target(sql_headers DEPENDS ${sql_headers} "${hmis_rules}")

set(assets "${PROJECT_BINARY_DIR}/generated/assets.c")
embed_assets("${assets}" "${PROJECT_SOURCE_DIR}/src/*/pages/*.*")

add_library(ebb_core OBJECT ${library_sources} "${assets}")
add_dependencies(ebb_core sql_headers)
target_include_directories(ebb_core PUBLIC include src "${PROJECT_BINARY_DIR}/generated")
target_include_directories(ebb_core SYSTEM PRIVATE ${CLIENTS_INCLUDE_DIRS})
target_link_libraries(ebb_core PUBLIC ${CMAKE_DL_LIBS})
target_compile_definitions(ebb_core PRIVATE EBB_VERSION="${PROJECT_VERSION}")
target_link_libraries(ebb_core PUBLIC DuckDB::DuckDB PkgConfig::LIBS Threads::Threads m)

add_library(ebb_shared SHARED)
target_link_libraries(ebb_shared PRIVATE ebb_core)
target_include_directories(ebb_shared PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
set_target_properties(ebb_shared PROPERTIES OUTPUT_NAME ebb SOVERSION 0)

# The command sees the public header alone.
list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
add_library(ebb_cli OBJECT ${cli_sources})
target_link_libraries(ebb_cli PUBLIC ebb_shared)
add_executable(ebb src/cli/main.c)
target_link_libraries(ebb PRIVATE ebb_cli)

add_subdirectory(packaging)

enable_testing()
add_subdirectory(tests/unit EXCLUDE_FROM_ALL)
add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
add_subdirectory(bench EXCLUDE_FROM_ALL)
