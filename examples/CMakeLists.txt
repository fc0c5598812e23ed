pkg_check_modules(FIXTURE_LIBRARIES REQUIRED IMPORTED_TARGET libmicrohttpd libcjson libcrypto)

file(GLOB fixture_sources CONFIGURE_DEPENDS fixture/*.c)
add_executable(vero-fixture ${fixture_sources})
target_link_libraries(vero-fixture PRIVATE PkgConfig::FIXTURE_LIBRARIES ${WSLAY} Threads::Threads)
add_dependencies(vero vero-fixture)
install(TARGETS vero-fixture DESTINATION bin)

# vero looks for these in ../share/vero from its own folder, so the path is not configurable.
install(DIRECTORY ./ DESTINATION share/vero/examples
        PATTERN fixture EXCLUDE PATTERN CMakeLists.txt EXCLUDE)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/vero)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/vero/examples SYMBOLIC)
