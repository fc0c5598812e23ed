add_subdirectory(unit)

# The system's Python, since the first on the PATH may not see the packages that apt installs.
set(VERO_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, httpbin and cryptography")

# Behaviour is tested on an installed copy, as users have it.
set(prefix ${PROJECT_BINARY_DIR}/installed)
add_test(NAME uninstall COMMAND ${CMAKE_COMMAND} -E rm -rf ${prefix})
add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(uninstall install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(install PROPERTIES DEPENDS uninstall)

file(GLOB behaviour_tests CONFIGURE_DEPENDS behaviour/test_*.py)
foreach(source ${behaviour_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME ${name} COMMAND ${VERO_PYTHON} -m pytest -q ${source})
  set_tests_properties(${name} PROPERTIES
                       FIXTURES_REQUIRED installed
                       ENVIRONMENT "VERO=${prefix}/bin/vero;PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
                       TIMEOUT 900)
endforeach()
add_subdirectory(fuzz)
