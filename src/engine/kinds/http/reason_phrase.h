// The words that go with a status code, for responses that bring none, as in HTTP/2.
#pragma once

// "Not Found", or "" for a code that is not registered.
const char *reason_phrase(int status);
