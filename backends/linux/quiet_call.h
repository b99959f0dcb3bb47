/* System calls that leave errno alone, for a process that shares it with one that is running. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Elsewhere quiet_call does write errno. A sanitizer has more such state to share. */
#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(BAILIFF_SANITIZED)
enum { CALLS_ARE_QUIET = true };
#else
enum { CALLS_ARE_QUIET = false };
#endif

/* Returns the result, or the negated error. A fourth argument is zero. */
static inline long quiet_call(long number, long first, long second, long third)
{
#if defined(__x86_64__)
    register long fourth __asm__("r10") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = first;
    register long x1 __asm__("x1") = second;
    register long x2 __asm__("x2") = third;
    register long x3 __asm__("x3") = 0;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#else
    const long result = syscall(number, first, second, third, 0L);
    return result < 0 ? -errno : result;
#endif
}
