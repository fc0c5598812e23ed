# usage: cmake -DOUTPUT=FILE.c -P embed.cmake
# Joins the files of page/ into one page, and writes that as the two C strings of html_report.c.
cmake_minimum_required(VERSION 3.22)
set(folder ${CMAKE_CURRENT_LIST_DIR}/page)

function(join variable)
  set(joined "\n")
  foreach(path ${ARGN})
    file(READ ${path} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

# A Content-Security-Policy names an element by its SHA-256 in base64, and CMake has it only in hex.
function(hash variable text)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  set(digits "")
  foreach(offset RANGE 0 63 3)
    string(SUBSTRING ${hex}00 ${offset} 3 group)
    foreach(part "0x${group} / 64" "0x${group} % 64")
      math(EXPR index "${part}")
      string(SUBSTRING ${alphabet} ${index} 1 digit)
      string(APPEND digits ${digit})
    endforeach()
  endforeach()
  string(SUBSTRING ${digits} 0 43 digits)
  set(${variable} "sha256-${digits}=" PARENT_SCOPE)
endfunction()

# As bytes, since a compiler need not accept a long string literal.
function(append_array name text)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "'\\\\x\\1',\n" bytes "${hex}")
  file(APPEND ${OUTPUT} "const char ${name}[] = {\n${bytes}0};\n")
endfunction()

file(GLOB styles ${folder}/*.css)
join(STYLE ${styles})
hash(STYLE_HASH "${STYLE}")

# The modules become one, in which only main.js does anything as it loads. So no two may declare
# the same name, and a constant may not be made of another module's.
file(GLOB scripts ${folder}/*.js)
list(REMOVE_ITEM scripts ${folder}/main.js)
join(SCRIPT ${scripts} ${folder}/main.js)
string(REGEX REPLACE "import {[^}]*} from \"[^\"]*\";\n" "" SCRIPT "${SCRIPT}")
hash(SCRIPT_HASH "${SCRIPT}")

file(READ ${folder}/page.html page)
string(REPLACE "/* styles */" "@STYLE@" page "${page}")
string(REPLACE "/* scripts */" "@SCRIPT@" page "${page}")
string(CONFIGURE "${page}" page @ONLY)
string(FIND "${page}" "<!-- The data ends here. -->" middle)
string(SUBSTRING "${page}" 0 ${middle} start)
string(SUBSTRING "${page}" ${middle} -1 end)
file(WRITE ${OUTPUT} "// Made by embed.cmake.\n")
append_array(html_page_start "${start}")
append_array(html_page_end "${end}")
