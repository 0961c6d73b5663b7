#include "server/course/submissions/text_hash.h"

#include "base/encoding.h"
#include "base/tokens.h"

#define KEYWORDS                                                                             \
  "auto bool break case char class const continue default delete do double else enum float " \
  "for goto if int long namespace new return short sizeof static struct switch template "    \
  "typedef union unsigned using void while"
#define CONSTANTS "HBM SRAM BELOW BESIDE kInGpuHbm kInSharedMemory"

/* In C++ the simulator's calls are methods. */
static bool is_simulator_call(const Token *word) {
  static const char *const PREFIXES[] = {"gpu_", "rater_", "matrix_", "mask_", "tile_", "problem_"};
  if (!token_is(word + 1, "(")) return false;
  for (size_t i = 0; i < COUNT_OF(PREFIXES); ++i)
    if (bytes_size(word->text) > strlen(PREFIXES[i]) &&
        memcmp(word->text.start, PREFIXES[i], strlen(PREFIXES[i])) == 0)
      return true;
  return token_is(word - 1, ". ->");
}

static bool is_name(const Token *token) {
  if (token->kind != TOKEN_WORD) return token->kind == TOKEN_LITERAL;
  return !token_is(token, KEYWORDS " " CONSTANTS) && !is_simulator_call(token);
}

Hash text_hash(Bytes source) {
  AUTO_TEXT Text decoded = {0}, plain = {0};
  Error ignored;
  if (!source_decode(source, &decoded, &ignored)) return (Hash){""};
  AUTO_TOKENS Tokens tokens = tokens_of(text_bytes(&decoded), WITH_DIRECTIVES);
  for (size_t i = 1; i <= tokens.count; ++i) {
    if (!is_name(&tokens.items[i])) text_add_bytes(&plain, tokens.items[i].text);
    text_add_string(&plain, " ");
  }
  return tokens.count == 0 || plain.failed ? (Hash){""} : hash_of(text_bytes(&plain));
}
