"""A global of ours that a shared library also defines would replace the library's own."""

import subprocess

# http/http2_stream.c stands between libcurl and nghttp2 on purpose.
INTERPOSED = {"nghttp2_submit_request", "nghttp2_submit_rst_stream"} | {
    f"nghttp2_session_callbacks_set_on_{event}_callback"
    for event in ("header", "data_chunk_recv", "frame_recv", "stream_close")}


def lines(*command):
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [line.split() for line in output.splitlines()]


def defined(*arguments):
    return {words[0] for words in lines("nm", "--defined-only", "--extern-only", "--format=posix",
                                        *arguments)}


def test_no_symbol_replaces_one_of_a_shared_library(program):
    libraries = [words[2] for words in lines("ldd", program) if words[1] == "=>"]
    theirs = {name.split("@")[0] for name in defined("--dynamic", *libraries)}
    assert "curl_easy_init" in theirs
    # The linker gives the program a copy of each library variable that it reads.
    copied = {words[4].split("@")[0] for words in lines("readelf", "--relocs", "--wide", program)
              if len(words) > 4 and words[2].endswith("_COPY")}
    ours = {name for name in defined(program) - copied if not name.startswith("_")}
    assert ours & theirs == INTERPOSED


def test_no_symbol_takes_a_name_that_a_later_libcurl_may_need(program):
    assert {name for name in defined(program) if name.startswith("curl_")} == set()
