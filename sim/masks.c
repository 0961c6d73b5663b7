#include "sim/masks.h"

size_t bits_count(Bits bits) {
  size_t count = 0;
  for (size_t i = 0; i < words_for(bits.length); ++i)
    for (uint64_t word = bits.words[i]; word; word &= word - 1) ++count;
  return count;
}

void bits_trim(uint64_t *words, size_t length) {
  if (length % 64) words[length / 64] &= ((uint64_t)1 << length % 64) - 1;
}

uint64_t split_mix(uint64_t index) {
  uint64_t z = (index + 1) * 0x9E3779B97F4A7C15U;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
  z = (z ^ z >> 27) * 0x94D049BB133111EBU;
  return z ^ z >> 31;
}

/* docs/problems.md publishes this, so it must never change. */
static bool is_drawn(const Rules *rules, uint64_t round, uint64_t row, uint64_t key) {
  const uint64_t index = (uint64_t)rules->mask_seed << 32 | round << 20 | row << 10 | key;
  return (double)(split_mix(index) >> 11) / 9007199254740992.0 < rules->mask_fraction;
}

bool rules_attend(const Rules *rules, size_t round, size_t row, size_t key) {
  switch (rules->mask) {
  case MASK_CAUSAL: return key <= row;
  case MASK_WINDOW: return key <= row && row - key < (size_t)rules->mask_window;
  case MASK_RANDOM: return key == row || is_drawn(rules, round, row, key);
  default: return true;
  }
}
