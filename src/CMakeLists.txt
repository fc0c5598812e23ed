pkg_check_modules(ENGINE_LIBRARIES REQUIRED IMPORTED_TARGET
                  libcurl yaml-0.1 gmp libpcre2-8 liburiparser openssl zlib libidn2 libpsl libcjson
                  libmicrohttpd libbrotlidec libzstd)
# Debian's builds on other TLS libraries also install a libcurl.pc.
if(NOT CMAKE_CROSSCOMPILING)
  include(CheckCSourceRuns)
  set(CMAKE_REQUIRED_LIBRARIES PkgConfig::ENGINE_LIBRARIES)
  check_c_source_runs("#include <curl/curl.h>
    int main(void) { return curl_global_sslset(CURLSSLBACKEND_OPENSSL, 0, 0) != CURLSSLSET_OK; }"
    LIBCURL_USES_OPENSSL)
  unset(CMAKE_REQUIRED_LIBRARIES)
  if(NOT LIBCURL_USES_OPENSSL)
    unset(LIBCURL_USES_OPENSSL CACHE)
    message(FATAL_ERROR "vero needs a libcurl that is built on OpenSSL: libcurl4-openssl-dev")
  endif()
endif()
find_library(UNISTRING unistring REQUIRED)
find_library(CSV csv REQUIRED)
find_library(WSLAY wslay REQUIRED)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS engine/*.c)
set(html ${CMAKE_CURRENT_SOURCE_DIR}/engine/report/html)
file(GLOB html_page CONFIGURE_DEPENDS ${html}/page/*)
add_custom_command(OUTPUT html_page.c DEPENDS ${html}/embed.cmake ${html_page}
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=html_page.c -P ${html}/embed.cmake)
add_library(vero-engine STATIC ${engine_sources} html_page.c)
target_include_directories(vero-engine PUBLIC engine)
target_compile_definitions(vero-engine PUBLIC VERO_VERSION="${PROJECT_VERSION}")
target_link_libraries(vero-engine PUBLIC PkgConfig::ENGINE_LIBRARIES ${UNISTRING} ${CSV} ${WSLAY}
                      Threads::Threads m)
# The databases' libraries and libxml2 are opened on first use, so only their headers are needed.
pkg_check_modules(DATABASES REQUIRED libpq libmariadb sqlite3)
file(GLOB sql_sources CONFIGURE_DEPENDS engine/kinds/sql/*.c)
list(TRANSFORM DATABASES_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE database_includes)
set_source_files_properties(${sql_sources} PROPERTIES COMPILE_OPTIONS "${database_includes}")
pkg_check_modules(LIBXML2 REQUIRED libxml-2.0)
target_include_directories(vero-engine SYSTEM PRIVATE ${LIBXML2_INCLUDE_DIRS})
target_link_libraries(vero-engine PRIVATE ${CMAKE_DL_LIBS})

pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET GLOBAL ncursesw)
file(GLOB_RECURSE explorer_sources CONFIGURE_DEPENDS tui/*.c)
add_library(vero-explorer STATIC ${explorer_sources})
target_include_directories(vero-explorer PUBLIC .)
# A square root is then one instruction, and libm need not be loaded.
target_compile_options(vero-explorer PRIVATE -fno-math-errno)
target_link_libraries(vero-explorer PUBLIC vero-engine)
# It is opened with the terminal, so only its header is needed.
target_compile_options(vero-explorer PRIVATE ${NCURSES_CFLAGS})

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(vero ${program_sources})
# At start-up each symbol is sought in the libraries in this order, and these two define the most.
target_link_libraries(vero PRIVATE ${pkgcfg_lib_ENGINE_LIBRARIES_crypto} c vero-explorer)
string(TIMESTAMP today %Y-%m-%d UTC)
set_source_files_properties(cli/help.c PROPERTIES COMPILE_DEFINITIONS VERO_DATE="${today}")
install(TARGETS vero DESTINATION bin)
