# Joins ebb scripts into one text, and writes a header that defines it as the string NAME.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(embed_script name output)
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DINPUTS=${ARGN}" "-DOUTPUT=${output}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" VERBATIM)
  endfunction()
  return()
endif()

set(text "")
foreach(input IN LISTS INPUTS)
  file(READ "${input}" part)
  string(APPEND text "\n${part}")
endforeach()
string(SUBSTRING "${text}" 1 -1 text)
string(REPLACE "\\" "\\\\" text "${text}")
string(REPLACE "\"" "\\\"" text "${text}")
string(REPLACE "\n" "\\n\"\n\"" text "${text}")
file(WRITE "${OUTPUT}" "/* Generated. */\nstatic const char ${NAME}[] =\n\"${text}\";\n")
