/* The baseline: one state at a time, column by column, as in Appendix A of the Gimli paper. */
#include <stddef.h>
#include <stdint.h>

/* Not static, as in the paper. Under -fPIC that stops it being inlined: see kernels.py. */
uint32_t rotl(uint32_t word, int distance) {
  return word << distance | word >> (32 - distance);
}

static void swap(uint32_t *a, uint32_t *b) {
  uint32_t kept = *a;
  *a = *b;
  *b = kept;
}

void gimli(uint32_t *s) {
  for (int round = 24; round > 0; round--) {
    for (int j = 0; j < 4; j++) {
      uint32_t x = rotl(s[j], 24), y = rotl(s[4 + j], 9), z = s[8 + j];
      s[8 + j] = x ^ (z << 1) ^ ((y & z) << 2);
      s[4 + j] = y ^ x ^ ((x | z) << 1);
      s[j] = z ^ y ^ ((x & y) << 3);
    }
    if ((round & 3) == 0) swap(s, s + 1), swap(s + 2, s + 3);
    if ((round & 3) == 2) swap(s, s + 2), swap(s + 1, s + 3);
    if ((round & 3) == 0) s[0] ^= 0x9e377900u | (uint32_t)round;
  }
}

void plain_gimli(uint32_t *states, size_t count) {
  for (size_t i = 0; i < count; i++) gimli(states + 12 * i);
}
