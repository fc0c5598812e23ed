// What the system gives: threads, and bytes that no one can predict.
#pragma once

#include <pthread.h>
#include <stddef.h>

// The thread leaves every signal to the main one.
pthread_t thread_start(void *(*body)(void *), void *argument);

// How many the process may use.
size_t thread_count_cores(void);

// At most 256 at a time.
void random_fill(void *bytes, size_t size);
