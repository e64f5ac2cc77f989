# Builds the pages' templates, style sheet and script into the library, as the table ASSETS of
# src/report/assets.h. An asset goes by its file's base name.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(embed_assets output pattern)
    file(GLOB files CONFIGURE_DEPENDS "${pattern}")
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DPATTERN=${pattern}" "-DOUTPUT=${output}"
              -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" VERBATIM)
  endfunction()
  return()
endif()

file(GLOB files "${PATTERN}")
set(entries "")
foreach(file IN LISTS files)
  get_filename_component(name "${file}" NAME)
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "/* Generated from the pages folders. */\n#include \"report/assets.h\"\n\n"
                       "const Asset ASSETS[] = {\n${entries}    {0},\n};\n")
