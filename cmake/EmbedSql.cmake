# Turns each src/**/NAME.sql into NAME.sql.h. A line "-- name: SQL_THING" starts the template
# SQL_THING, which runs to the next such line. Comment lines are left out.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(embed_sql result source_dir output_dir)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${source_dir}" "${source_dir}/*.sql")
    foreach(file IN LISTS files)
      add_custom_command(OUTPUT "${output_dir}/${file}.h"
        COMMAND "${CMAKE_COMMAND}" "-DINPUT=${source_dir}/${file}" "-DOUTPUT=${output_dir}/${file}.h"
                -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS "${source_dir}/${file}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" VERBATIM)
      list(APPEND headers "${output_dir}/${file}.h")
    endforeach()
    set(${result} ${headers} PARENT_SCOPE)
  endfunction()
  return()
endif()

file(READ "${INPUT}" text)
string(REPLACE "\\" "\\\\" text "\n${text}")
string(REPLACE "\"" "\\\"" text "${text}")
string(REGEX REPLACE "\n-- name: ([A-Z0-9_]+)" "\n@@\\1" text "${text}")
string(REGEX REPLACE "\n *--[^\n]*" "" text "${text}")
string(REGEX REPLACE "\n\n+" "\n" text "${text}")
string(REGEX REPLACE "\n([^\n]+)" "\n\"\\1\\\\n\"" text "${text}")
string(REGEX REPLACE "\n\"@@([A-Z0-9_]+)[^\n]*" ";\nstatic const char \\1[] =" text "${text}")
string(REGEX REPLACE "^;\n" "" text "${text}")
file(WRITE "${OUTPUT}" "/* Generated from ${INPUT}. */\n${text};\n")
