set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

add_executable(curl-floor curl_floor.c)
target_link_libraries(curl-floor PRIVATE PkgConfig::CURL)
add_executable(yaml-floor yaml_floor.c)
target_link_libraries(yaml-floor PRIVATE PkgConfig::YAML)
add_executable(stopwatch stopwatch.c)

add_custom_target(bench-programs DEPENDS curl-floor yaml-floor stopwatch)
