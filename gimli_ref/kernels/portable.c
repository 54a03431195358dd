/* Plain C. Word w of all the states in a group lies side by side, so that any compiler can
   vectorise the SP-box for its own target. */
#include "kernels.h"

#include <string.h>

gimli_kernel gimli_portable;

static inline uint32_t rotl(uint32_t word, int distance) {
  return word << distance | word >> (32 - distance);
}

/* `partner` is what the swap XORs into a column's index: 0 none, 1 small, 2 big. */
static inline void sp_boxes_and_swap(uint32_t state[WORDS][GROUP], int partner) {
  uint32_t new_x[4][GROUP];
  for (int column = 0; column < 4; column++)
    for (int lane = 0; lane < GROUP; lane++) {
      uint32_t x = rotl(state[column][lane], 24);
      uint32_t y = rotl(state[4 + column][lane], 9);
      uint32_t z = state[8 + column][lane];
      state[8 + column][lane] = x ^ (z << 1) ^ ((y & z) << 2);
      state[4 + column][lane] = y ^ x ^ ((x | z) << 1);
      new_x[column ^ partner][lane] = z ^ y ^ ((x & y) << 3);
    }
  memcpy(state, new_x, sizeof new_x);
}

void gimli_portable(uint32_t *states, size_t groups, uint32_t first, uint32_t rounds) {
  for (; groups; groups--, states += GROUP * WORDS) {
    uint32_t state[WORDS][GROUP];
    for (int lane = 0; lane < GROUP; lane++)
      for (int word = 0; word < WORDS; word++) state[word][lane] = states[lane * WORDS + word];

    for (uint32_t round = first; round != first - rounds; round--) {
      if (round % 4 == 0) {
        sp_boxes_and_swap(state, 1);
        for (int lane = 0; lane < GROUP; lane++) state[0][lane] ^= ROUND_CONSTANT ^ round;
      } else if (round % 4 == 2) {
        sp_boxes_and_swap(state, 2);
      } else {
        sp_boxes_and_swap(state, 0);
      }
    }

    for (int lane = 0; lane < GROUP; lane++)
      for (int word = 0; word < WORDS; word++) states[lane * WORDS + word] = state[word][lane];
  }
}
