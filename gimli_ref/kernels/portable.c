/* Plain C. Each row of all the states in a group lies in one array, column after column, so that
   the SP-box is one flat loop that any compiler can vectorise for its own target. */
#include "kernels.h"

#include <string.h>

#define ROW (4 * GROUP)

gimli_kernel gimli_portable;

static inline uint32_t rotl(uint32_t word, int distance) {
  return word << distance | word >> (32 - distance);
}

static inline void sp_boxes(uint32_t *restrict xs, uint32_t *restrict ys, uint32_t *restrict zs) {
  for (int i = 0; i < ROW; i++) {
    uint32_t x = rotl(xs[i], 24), y = rotl(ys[i], 9), z = zs[i];
    xs[i] = z ^ y ^ ((x & y) << 3);
    ys[i] = y ^ x ^ ((x | z) << 1);
    zs[i] = x ^ (z << 1) ^ ((y & z) << 2);
  }
}

static inline void swap_columns(uint32_t *row, int first, int second) {
  uint32_t kept[GROUP];
  memcpy(kept, row + first * GROUP, sizeof kept);
  memcpy(row + first * GROUP, row + second * GROUP, sizeof kept);
  memcpy(row + second * GROUP, kept, sizeof kept);
}

void gimli_portable(uint32_t *states, size_t groups, uint32_t first, uint32_t rounds) {
  for (; groups; groups--, states += GROUP * WORDS) {
    uint32_t rows[3 * ROW];
    for (int lane = 0; lane < GROUP; lane++)
      for (int word = 0; word < WORDS; word++)
        rows[word * GROUP + lane] = states[lane * WORDS + word];

    for (uint32_t round = first; round != first - rounds; round--) {
      sp_boxes(rows, rows + ROW, rows + 2 * ROW);
      if (round % 4 == 0) {
        swap_columns(rows, 0, 1);
        swap_columns(rows, 2, 3);
        for (int lane = 0; lane < GROUP; lane++) rows[lane] ^= ROUND_CONSTANT ^ round;
      } else if (round % 4 == 2) {
        swap_columns(rows, 0, 2);
        swap_columns(rows, 1, 3);
      }
    }

    for (int lane = 0; lane < GROUP; lane++)
      for (int word = 0; word < WORDS; word++)
        states[lane * WORDS + word] = rows[word * GROUP + lane];
  }
}
