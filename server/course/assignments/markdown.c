#include "server/course/assignments/markdown.h"

#include <cmark-gfm-core-extensions.h>
#include <glib.h>
#include <pthread.h>
#include <stdlib.h>

enum { MOST_BYTES = 64 * 1024, MOST_STEPS = 1 << 24, MOST_CELLS = 1 << 15 };
enum { MOST_DEPTH = 24, MOST_LINK_BYTES = 2048 };

typedef struct {
  size_t lines, openers, longest_paragraph, most_columns, longest_margin;
} Shape;

static size_t count_in_line(const char *line, const char *characters) {
  size_t count = 0;
  for (; *line && *line != '\n' && *line != '\r'; ++line) count += !!strchr(characters, *line);
  return count;
}

static Shape shape_of(const char *text) {
  Shape shape = {0};
  for (size_t paragraph = 0; *text; ++shape.lines) {
    const size_t length = strcspn(text, "\r\n");
    paragraph = strspn(text, " \t") == length ? 0 : paragraph + length + 1;
    shape.openers += count_in_line(text, "[<|");
    shape.longest_paragraph = MAX(shape.longest_paragraph, paragraph);
    shape.most_columns = MAX(shape.most_columns, count_in_line(text, "|"));
    shape.longest_margin = MAX(shape.longest_margin, strspn(text, " \t>-+*.)0123456789"));
    text += length;
    text += *text == '\r';
    text += *text == '\n';
  }
  return shape;
}

/* cmark-gfm cannot be interrupted, and is quadratic in three ways: it may search a paragraph for
 * each bracket, it pads every row of a table, and it visits each open list for each line. */
bool markdown_is_too_intricate(const char *text) {
  if (strlen(text) > MOST_BYTES) return true;
  const Shape shape = shape_of(text);
  return shape.openers * shape.longest_paragraph > MOST_STEPS ||
         shape.most_columns * shape.lines > MOST_CELLS ||
         shape.longest_margin * MAX(shape.lines, shape.longest_margin) > MOST_STEPS / 16;
}

/* Markdown would take a formula's backslashes and asterisks for its own. So each is replaced by its
 * offset between two private characters, and is put back into the tree. */
#define FORMULA_START "\uE000"
#define FORMULA_END "\uE001"

typedef struct {
  const char *text;
  size_t length, next; /* formulas come in order, so a forged offset cannot repeat one */
} Formulas;

/* Of $$display$$ or $inline$ at `at`, or 0. Prices and shell variables are not formulas: an inline
 * one has no space inside either end, and no digit after it. */
static size_t formula_length(const char *at) {
  if (*at != '$') return 0;
  const bool is_display = at[1] == '$';
  const char *first = at + 1 + is_display, *end = first;
  for (; *end && !strchr("$`", *end); end += *end == '\\' && end[1] ? 2 : 1)
    if (*end == '\n' && (!is_display || end[1 + strspn(end + 1, " \t")] == '\n')) return 0;
  if (*end != '$' || end == first) return 0;
  if (is_display) return end[1] == '$' ? (size_t)(end + 2 - at) : 0;
  const bool is_tight = !g_ascii_isspace(*first) && !g_ascii_isspace(end[-1]);
  return is_tight && !g_ascii_isdigit(end[1]) ? (size_t)(end + 1 - at) : 0;
}

static void hide_formulas(const char *text, Text *out) {
  for (const char *at = text; *at;) {
    const bool is_in_word = at > text && (g_ascii_isalnum(at[-1]) || strchr("\\/=?&", at[-1]));
    const size_t length = is_in_word ? 0 : formula_length(at);
    if (length)
      text_printf(out, FORMULA_START "%td" FORMULA_END, at - text);
    else
      text_add(out, at, 1);
    at += length ? length : 1;
  }
}

static void add_leaf(const char *tag, const char *start, size_t length, cJSON *nodes) {
  g_autofree char *words = g_strndup(start, length);
  cJSON *element = tag ? json_add_object(nodes, NULL) : NULL;
  if (tag) json_add_string(element, "tag", tag);
  if (length) json_add_string(tag ? json_add_array(element, "children") : nodes, NULL, words);
}

/* In code, a formula stays as it was typed. */
static void add_text(const char *words, bool is_code, Formulas *formulas, cJSON *nodes) {
  for (const char *mark; (mark = strstr(words, FORMULA_START));) {
    char *end;
    const size_t offset = strtoul(mark + strlen(FORMULA_START), &end, 10);
    add_leaf(NULL, words, (size_t)(mark - words), nodes);
    words = end + (g_str_has_prefix(end, FORMULA_END) ? strlen(FORMULA_END) : 0);
    if (offset < formulas->next || offset >= formulas->length) continue;
    const char *formula = formulas->text + offset;
    const size_t length = formula_length(formula), dollars = formula[1] == '$' ? 2 : 1;
    formulas->next = offset + length + !length;
    if (is_code || !length)
      add_leaf(NULL, formula, length, nodes);
    else
      add_leaf(dollars == 2 ? "display_math" : "math", formula + dollars, length - 2 * dollars,
               nodes);
  }
  add_leaf(NULL, words, strlen(words), nodes);
}

static bool is_a(cmark_node *node, const char *type) {
  return strcmp(cmark_node_get_type_string(node), type) == 0;
}

static bool is_safe_link(const char *url) {
  return strlen(url) <= MOST_LINK_BYTES &&
         (!g_ascii_strncasecmp(url, "https://", 8) || !g_ascii_strncasecmp(url, "http://", 7) ||
          !g_ascii_strncasecmp(url, "mailto:", 7));
}

/* NULL for a node that is only its children. The pages load nothing from elsewhere, so an image is
 * a link to it. */
static const char *tag_of(cmark_node *node) {
  static const char *const HEADINGS[] = {"h1", "h2", "h3", "h4", "h5", "h6"};
  static const char *const TAGS[][2] = {
      {"paragraph", "p"},   {"block_quote", "blockquote"}, {"item", "li"},
      {"code", "code"},     {"code_block", "pre"},         {"html_block", "pre"},
      {"emph", "em"},       {"thematic_break", "hr"},      {"linebreak", "br"},
      {"strong", "strong"}, {"table_header", "tr"},        {"table_row", "tr"},
      {"table", "table"}};
  if (is_a(node, "code_block") && strcmp(cmark_node_get_fence_info(node), "math") == 0)
    return "display_math";
  if (is_a(node, "heading")) return HEADINGS[cmark_node_get_heading_level(node) - 1];
  if (is_a(node, "list")) return cmark_node_get_list_type(node) == CMARK_BULLET_LIST ? "ul" : "ol";
  if (is_a(node, "table_cell")) return is_a(cmark_node_parent(node), "table_header") ? "th" : "td";
  if (cmark_node_get_url(node)) return is_safe_link(cmark_node_get_url(node)) ? "a" : NULL;
  for (size_t i = 0; i < COUNT_OF(TAGS); ++i)
    if (is_a(node, TAGS[i][0])) return TAGS[i][1];
  return NULL;
}

static void add_alignment(cmark_node *cell, size_t column, cJSON *element) {
  cmark_node *table = cmark_node_parent(cmark_node_parent(cell));
  if (column >= cmark_gfm_extensions_get_table_columns(table)) return;
  const uint8_t side = cmark_gfm_extensions_get_table_alignments(table)[column];
  if (side == 'r' || side == 'c')
    json_add_string(element, "align", side == 'r' ? "right" : "center");
}

/* Gives the array for its children. */
static cJSON *add_element(cmark_node *node, size_t place, const char *tag, cJSON *nodes) {
  cJSON *element = json_add_object(nodes, NULL);
  json_add_string(element, "tag", tag);
  if (strcmp(tag, "a") == 0) json_add_string(element, "href", cmark_node_get_url(node));
  if (strcmp(tag, "ol") == 0) json_add_integer(element, "start", cmark_node_get_list_start(node));
  if (is_a(node, "table_cell")) add_alignment(node, place, element);
  return json_add_array(element, "children");
}

static const char *words_of(cmark_node *node) {
  return is_a(node, "softbreak") ? "\n" : cmark_node_get_literal(node);
}

static bool is_a_comment(cmark_node *node) {
  return (is_a(node, "html_block") || is_a(node, "html_inline")) &&
         g_str_has_prefix(words_of(node), "<!--") &&
         (g_str_has_suffix(words_of(node), "-->") || g_str_has_suffix(words_of(node), "-->\n"));
}

/* What is nested too deeply keeps only its words. */
static void add_words(cmark_node *root, Formulas *formulas, cJSON *nodes) {
  cmark_iter *walk = cmark_iter_new(root);
  while (cmark_iter_next(walk) != CMARK_EVENT_DONE)
    if (words_of(cmark_iter_get_node(walk)))
      add_text(words_of(cmark_iter_get_node(walk)), true, formulas, nodes);
  cmark_iter_free(walk);
}

static void add_children(cmark_node *parent, int depth, Formulas *formulas, cJSON *nodes) {
  size_t place = 0;
  for (cmark_node *node = cmark_node_first_child(parent); node; node = cmark_node_next(node)) {
    if (is_a_comment(node)) continue;
    const char *tag = tag_of(node);
    cJSON *children = tag ? add_element(node, place++, tag, nodes) : nodes;
    if (words_of(node))
      add_text(words_of(node), !is_a(node, "text"), formulas, children);
    else if (depth == MOST_DEPTH)
      add_words(node, formulas, children);
    else
      add_children(node, depth + 1, formulas, children);
  }
}

/* Tables are the only extension. Those for inline marks write to the library's global tables at
 * each parse, which threads must not. */
static cmark_node *parse(const char *text) {
  static pthread_once_t registered = PTHREAD_ONCE_INIT;
  pthread_once(&registered, cmark_gfm_core_extensions_ensure_registered);
  cmark_parser *parser = cmark_parser_new(CMARK_OPT_VALIDATE_UTF8);
  cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension("table"));
  cmark_parser_feed(parser, text, strlen(text));
  cmark_node *document = cmark_parser_finish(parser);
  cmark_parser_free(parser);
  return document;
}

void markdown_render(const char *text, cJSON *nodes) {
  if (markdown_is_too_intricate(text)) {
    add_leaf("pre", text, strlen(text), nodes);
    return;
  }
  AUTO_TEXT Text plain = {0};
  hide_formulas(text, &plain);
  if (plain.failed) json_add(nodes, NULL, NULL);
  cmark_node *document = parse(text_string(&plain));
  add_children(document, 1, &(Formulas){text, strlen(text)}, nodes);
  cmark_node_free(document);
}
