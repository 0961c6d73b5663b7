/* The first line of each source file in a kit, so that a bare `cc` needs no options. */
#ifndef GRADER_KIT_PRELUDE_H
#define GRADER_KIT_PRELUDE_H

#define STANDARD_C_ONLY

/* A fused multiply-add rounds once where the service rounds twice. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif

/* MinGW's own printf knows C99's formats; the old one in Windows does not. */
#define __USE_MINGW_ANSI_STDIO 1

/* Puts kit_ before the library's global names, so that a solution can have a `matmul` too. */
#include "grader/kit/names.h"

#endif
