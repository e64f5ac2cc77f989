/* Failing: a function returns an EbbStatus and writes its reason into the caller's EbbError. */
#pragma once

#include "ebb.h"

#define PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const EbbStatus tried_ = (call);                                                           \
        if (tried_ != EBB_OK) {                                                                    \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* Write `return FAIL(error, "...", ...);`. These are macros so that analysers see the status. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), EBB_FAILED)
#define FAIL_USAGE(error, ...) (error_set(error, __VA_ARGS__), EBB_USAGE)
#define FAIL_MEMORY(error) FAIL(error, "out of memory")

/* The arguments may include the error's present message. */
void error_set(EbbError *error, const char *format, ...) PRINTF(2, 3);
