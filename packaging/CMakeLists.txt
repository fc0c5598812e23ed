# Installs what `vero ARGUMENT...` prints as the file `name`, in each of the folders.
function(install_printed name arguments)
  add_custom_command(OUTPUT ${name} COMMAND vero ${arguments} > ${name} DEPENDS vero VERBATIM)
  target_sources(printed-files PRIVATE ${name})
  foreach(folder ${ARGN})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
  endforeach()
endfunction()

add_custom_target(printed-files ALL)
install_printed(vero.1 manual share/man/man1)
install_printed(vero.bash "completion;bash" share/bash-completion/completions)
install_printed(vero.fish "completion;fish" share/fish/vendor_completions.d)
# Under /usr, Debian's zsh reads vendor-completions. Anywhere else, zsh reads site-functions.
install_printed(_vero "completion;zsh" share/zsh/site-functions share/zsh/vendor-completions)

install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/vero)
install(DIRECTORY ../docs DESTINATION share/doc/vero)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_FILE_NAME vero-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The vero project")
set(CPACK_PACKAGE_DESCRIPTION
    "vero tests HTTP APIs. It shows a run live on a terminal, and prints text\nand reports in CI.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps sees only what is linked, and these libraries are opened on first use.
if(LIBXML2_VERSION VERSION_LESS 2.14)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libxml2")
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libxml2-16")
endif()
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libncursesw6, libpq5, libmariadb3, libsqlite3-0")
include(CPack)
