/* What C needs from the layer for C++ solutions. */
#ifndef SIM_SOLUTION_CXX_API_H
#define SIM_SOLUTION_CXX_API_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calls a solution through the entry point that prelude.hpp gave it. */
void client_call_cxx(void (*enter)(void));

/* Has `report` called with the exception's type and text when nothing catches one. */
void cxx_on_uncaught(void (*report)(const char *description));

/* Writes a linker's symbol as the student would spell it. */
void cxx_demangle(const char *symbol, char *out, size_t size);

/* Empties std::cout, which has a buffer of its own after sync_with_stdio(false). */
void cxx_flush_streams(void);

#ifdef __cplusplus
}
#endif

#endif
