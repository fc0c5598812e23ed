// Threads that leave every signal to the main one.
#pragma once

#include <pthread.h>

pthread_t thread_start(void *(*body)(void *), void *argument);

// How many the process may use.
size_t thread_count_cores(void);
