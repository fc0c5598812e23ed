cmake_minimum_required(VERSION 3.22)
project(vero VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Runs YAML plans of HTTP requests and assertions as a dependency graph")

include(GNUInstallDirs)

option(VERO_TESTS "Build the tests" ON)
option(VERO_WERROR "Treat the compiler's warnings as errors" OFF)
set(VERO_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the installed layout, so vero finds its fixture and data in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
                    -Wmissing-prototypes -Wformat=2 -Wvla -Wwrite-strings -Wundef)
if(VERO_WERROR)
  add_compile_options(-Werror)
endif()
if(VERO_SANITIZE)
  add_compile_options(-fsanitize=${VERO_SANITIZE} -fno-sanitize-recover=all -g -O1
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${VERO_SANITIZE})
endif()
add_link_options(LINKER:--as-needed)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(src)
add_subdirectory(examples)
add_subdirectory(themes)
add_subdirectory(packaging)
add_subdirectory(bench EXCLUDE_FROM_ALL)
if(VERO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
