// The certificate that a server presented.
#pragma once

#include "record/transcript.h"

#include <curl/curl.h>

// Gives the response that of the transfer's connection, new or reused. For use in a callback.
void peer_certificate_read(CURL *easy, Transcript *transcript);
