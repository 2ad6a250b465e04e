/* Invariants. A broken one is a bug and aborts, in release builds too. No input may reach one. */
#pragma once

#define REQUIRE(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))

_Noreturn void check_failed(const char *condition, const char *file, int line);
