#ifndef GIMLI_KERNELS_H
#define GIMLI_KERNELS_H

#include <stddef.h>
#include <stdint.h>

#define WORDS 12
#define GROUP 8 /* states that a kernel holds at once */
#define ROUND_CONSTANT 0x9e377900u

/* Applies rounds first, first - 1, ..., first - rounds + 1 in place to `groups` groups of
   consecutive states. `groups` and `rounds` may be 0; `states` needs no more than 4-byte alignment. */
typedef void gimli_kernel(uint32_t *states, size_t groups, uint32_t first, uint32_t rounds);

#endif
