# Run by CPack on the staged files: where Debian's layout differs from `make install`.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
execute_process(COMMAND gzip -9n "${share}/man/man1/ebb.1")

file(GLOB licences "${share}/doc/ebb/LICENSE*")
foreach(licence IN LISTS licences)
  get_filename_component(name "${licence}" NAME)
  file(READ "${licence}" text)
  file(APPEND "${share}/doc/ebb/copyright" "${name}:\n\n${text}\n")
endforeach()
