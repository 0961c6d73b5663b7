/* The profile as a few short tables. */
#include <string.h>

#include "grader/report/report.h"

enum {
  SHOWN_LINES = 6,
  SHOWN_CALLS = 12,
  SHOWN_WAITS = 2,
  SHOWN_KERNELS = 4,
  SHOWN_BARRIERS = 3,
  CORES_A_ROW = 8,
  SHOWN_HOLDINGS = 4,
  SHOWN_ROUNDS = 12,
  EXCERPT_WIDTH = 52
};

static double percent(int64_t part, int64_t whole) {
  return whole ? 100.0 * (double)part / (double)whole : 0;
}

static const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

static Phrase counted(int64_t count, const char *noun) {
  return phrase("%s %s%s", phrase_number(count).text, noun, plural(count));
}

/* Starts a row of the peak's table. */
static void write_floats(int64_t floats, Text *out) {
  text_printf(out, "%11s float%s ", phrase_number(floats).text, plural(floats));
}

static Phrase line_label(int64_t line) {
  return line ? phrase("%lld", (long long)line) : phrase("-");
}

static Phrase excerpt(Listing listing, int64_t line) {
  size_t length = 0;
  const char *start = listing_line(listing, line, &length);
  if (!start) return phrase("%s", "");
  for (; length > 0 && (*start == ' ' || *start == '\t'); --length) ++start;
  if (length > 0 && start[length - 1] == '\r') --length;
  char shown[EXCERPT_WIDTH + 1];
  FORMAT(shown, "%s", phrase_clean(start, length).text);
  return phrase(" | %s%s", shown, length > EXCERPT_WIDTH ? "..." : "");
}

static void write_lines(const Profile *profile, Listing listing, Text *out) {
  text_printf(out, "\nCycles by line:\n%6s  %-11s%10s%17s%7s\n", "line", "op", "count", "cycles",
              "share");
  for (size_t i = 0; i < profile->line_count && i < SHOWN_LINES; ++i) {
    const LineCost *cost = &profile->lines[i];
    text_printf(out, "%6s  %-11s%10s%17s%6.1f%%%s\n", line_label(cost->line).text, cost->op,
                phrase_number(cost->count).text, phrase_number(cost->cycles).text,
                100 * cost->share, excerpt(listing, cost->line).text);
  }
  double rest = 0;
  for (size_t i = SHOWN_LINES; i < profile->line_count; ++i) rest += profile->lines[i].share;
  if (profile->line_count > SHOWN_LINES)
    text_printf(out, "%8s%-38s%6.1f%%\n", "", "the rest", 100 * rest);
}

static size_t count_calls_from(const Profile *profile, double share) {
  size_t count = 0;
  for (size_t i = 0; i < profile->call_count; ++i) count += profile->calls[i].share >= share;
  return count;
}

/* A caller costs at least as much as what it calls, so the dearest lines are a tree too. */
static void write_calls(const Profile *profile, Listing listing, Text *out) {
  if (profile->call_count == 0) return;
  double least = 0.005;
  while (count_calls_from(profile, least) > SHOWN_CALLS) least *= 1.25;
  text_add_string(out, "\nCycles by call, helpers included:\n");
  for (size_t i = 0; i < profile->call_count; ++i) {
    const CallCost *call = &profile->calls[i];
    if (call->share < least) continue;
    const int indent = call->depth > 0 && call->depth < 8 ? 2 * (int)call->depth : 0;
    const Phrase label = phrase("%*sline %s", indent, "", line_label(call->line).text);
    text_printf(out, "  %-27s%17s%6.1f%%%s\n", label.text, phrase_number(call->cycles).text,
                100 * call->share, excerpt(listing, call->line).text);
  }
}

static void write_queues(const Profile *profile, int64_t clock, Text *out) {
  text_printf(
      out,
      "\nQueues: only compute ran %.1f%% of the time, only transfer %.1f%%, and both %.1f%%.\n",
      percent(profile->compute_only, clock), percent(profile->transfer_only, clock),
      percent(profile->both, clock));
  for (size_t i = 0; i < profile->wait_count && i < SHOWN_WAITS; ++i) {
    const Wait *wait = &profile->waits[i];
    text_printf(out, "  The %s at line %s waited %s for the %s queue.\n", wait->op,
                line_label(wait->line).text, counted(wait->cycles, "cycle").text,
                strcmp(wait->queue, "compute") == 0 ? "transfer" : "compute");
  }
}

static void write_place(int64_t line, const Callers *callers, Text *out) {
  text_printf(out, "line %s", line_label(line).text);
  for (size_t i = 0; i < callers->count; ++i)
    text_printf(out, " via %lld", (long long)callers->items[i].line);
}

static void write_cores(const Profile *profile, int64_t clock, Text *out) {
  if (profile->core_count == 0) return;
  text_add_string(out, "\nCores, and how much of the time each was busy:");
  for (size_t i = 0; i < profile->core_count; ++i)
    text_printf(out, "%s%5lu:%4.0f%%", i % CORES_A_ROW ? "" : "\n", (unsigned long)i,
                percent(profile->cores[i].busy, clock));
  text_add_string(out, "\n");
  for (size_t i = 0; i < profile->barrier_count && i < SHOWN_BARRIERS; ++i) {
    const BarrierCost *barrier = &profile->barriers[i];
    text_add_string(out, "  At the barrier of ");
    write_place(barrier->line, &barrier->callers, out);
    text_printf(out, " they waited %s in all, %.1f%% of their time, mostly for core %lld.\n",
                counted(barrier->waited, "cycle").text,
                percent(barrier->waited, clock * (int64_t)profile->core_count),
                (long long)barrier->last_core);
  }
}

static void write_holding(const Holding *holding, Text *out) {
  const Phrase name = phrase_clean_string(holding->name);
  write_floats(holding->floats, out);
  text_add_string(out, "in ");
  if (holding->matrices > 1) {
    text_printf(out, "%s matrices", phrase_number(holding->matrices).text);
    if (*name.text) text_printf(out, " such as '%s'", name.text);
  } else if (*name.text) {
    text_printf(out, "'%s'", name.text);
  } else {
    text_add_string(out, "a matrix");
  }
  text_add_string(out, " from ");
  write_place(holding->line, &holding->callers, out);
  if (holding->release_after) {
    text_printf(out, ": release after %s", *holding->release_at ? "the barrier that follows " : "");
    write_place(holding->release_after, &holding->release_after_callers, out);
  }
  text_add_string(out, "\n");
}

static void write_idle(const Peak *peak, Text *out) {
  if (peak->idle_count == 0) return;
  text_printf(out, "Of these, %s %s never used again (in a loop, release only on its last turn):\n",
              phrase_number(peak->idle_floats).text, peak->idle_floats == 1 ? "was" : "were");
  for (size_t i = 0; i < peak->idle_count && i < SHOWN_HOLDINGS; ++i)
    write_holding(&peak->idle[i], out);
}

static void write_peak(const Peak *peak, Text *out) {
  if (peak->floats == 0) return;
  text_printf(out, "\nSRAM peaks at %s, in round %lld at line %s:\n",
              counted(peak->floats, "float").text, (long long)peak->round,
              line_label(peak->line).text);
  int64_t rest = peak->floats - peak->lost_floats;
  for (size_t i = 0; i < peak->live_count && i < SHOWN_HOLDINGS; ++i) {
    write_holding(&peak->live[i], out);
    rest -= peak->live[i].floats;
  }
  if (rest) {
    write_floats(rest, out);
    text_add_string(out, rest == 1 ? "in another matrix\n" : "in other matrices\n");
  }
  if (peak->lost_floats) {
    write_floats(peak->lost_floats, out);
    text_add_string(out, "in no matrix any more; see the warnings\n");
  }
  write_idle(peak, out);
}

static void write_wrong_rounds(const Profile *profile, Text *out) {
  int64_t wrong = 0, shown = 0;
  for (size_t i = 0; i < profile->round_count; ++i) wrong += profile->rounds[i].wrong_elements > 0;
  if (wrong == 0) return;
  text_printf(out, "  Wrong elements are in round%s", plural(wrong));
  for (size_t i = 0; i < profile->round_count && shown < SHOWN_ROUNDS; ++i)
    if (profile->rounds[i].wrong_elements)
      text_printf(out, "%s %lld", shown++ ? "," : "", (long long)profile->rounds[i].round);
  if (wrong > shown) text_printf(out, " and %lld more", (long long)(wrong - shown));
  text_add_string(out, ".\n");
}

static void write_rounds(const Profile *profile, Text *out) {
  const RoundCost *dearest = profile->rounds;
  for (size_t i = 0; i < profile->round_count; ++i)
    if (profile->rounds[i].cycles > dearest->cycles) dearest = &profile->rounds[i];
  text_printf(out, "\nRounds: the dearest is round %lld, with %s.\n", (long long)dearest->round,
              counted(dearest->cycles, "cycle").text);
  write_wrong_rounds(profile, out);
}

static void write_what_if(const WhatIf *what_if, double score, Text *out) {
  const struct {
    const char *change;
    double score;
  } rows[] = {{"no errors", what_if->no_errors},
              {"cycles at the cap", what_if->cycles_at_cap},
              {"no SRAM", what_if->no_sram}};
  text_add_string(out, "\nThe score would be:\n");
  for (size_t i = 0; i < COUNT_OF(rows); ++i)
    text_printf(out, "%14.2f with %-18s (%+.2f)\n", rows[i].score, rows[i].change,
                rows[i].score - score);
}

static void write_use(int64_t used, int64_t limit, const char *what, Text *out) {
  text_printf(out, "  You used %s of %s %s (%.1f%%).\n", phrase_number(used).text,
              phrase_number(limit).text, what, percent(used, limit));
}

static void write_aims(const Report *report, Text *out) {
  const Aims *aims = &report->profile.aims;
  const Figures *figures = &report->figures;
  if (aims->calls_limit == 0) return;
  text_add_string(out, "\nWhat to aim for:\n");
  text_printf(out, "  The score stops rising at %s%s.\n", counted(aims->cap_cycles, "cycle").text,
              figures->cycles <= aims->cap_cycles ? ", and you are within that" : "");
  if (aims->least_cycles > 0) {
    text_printf(
        out, "  %s at least %s",
        report->case_count ? "Launches and traffic alone take" : "Computing every answer takes",
        counted(aims->least_cycles, "cycle").text);
    if (figures->wrong_elements == 0)
      text_printf(out, "; you took %.1f times that",
                  (double)figures->cycles / (double)aims->least_cycles);
    text_add_string(out, ".\n");
  }
  write_use(aims->calls, aims->calls_limit, "calls", out);
  write_use(aims->work, aims->work_limit, "units of work", out);
}

static const char *bound_in_words(const char *bound) {
  if (strcmp(bound, "launch") == 0) return "its launch";
  if (strcmp(bound, "traffic") == 0) return "its traffic with HBM";
  if (strcmp(bound, "port") == 0) return "the cores' ports, which load and store";
  if (strcmp(bound, "matmul") == 0) return "the matmul units";
  return strcmp(bound, "vector") == 0 ? "the vector units" : "its busiest core";
}

static void write_kernel(const KernelCost *kernel, Text *out) {
  const int64_t all_time = kernel->cycles * (int64_t)kernel->core_count;
  text_printf(
      out, "  From line %s: %s in %s%s, bound by %s.\n", line_label(kernel->line).text,
      counted(kernel->cycles, "cycle").text, counted(kernel->blocks, "block").text,
      kernel->launches > 1 ? phrase(" and %lld launches", (long long)kernel->launches).text : "",
      bound_in_words(kernel->bound));
  text_printf(out,
              "    busy:     HBM %.0f%%, ports %.0f%%, matmul %.0f%%, vector %.0f%%; waiting for "
              "loads %.0f%%\n    cores:   ",
              percent(kernel->traffic_cycles, kernel->cycles), percent(kernel->port_busy, all_time),
              percent(kernel->matmul_busy, all_time), percent(kernel->vector_busy, all_time),
              percent(kernel->waited, all_time));
  for (size_t i = 0; i < kernel->core_count; ++i)
    text_printf(out, "%s %.0f%%", i && i % (2 * CORES_A_ROW) == 0 ? "\n             " : "",
                percent(kernel->cores[i].busy, kernel->cycles));
  const Phrase reached = kernel->flop_rate < 10 ? phrase("%.2g", kernel->flop_rate)
                                                : phrase_number((long long)kernel->flop_rate);
  text_printf(
      out, "\n    roofline: %.1f flops for each element of traffic allow %s a cycle; it does %s\n",
      kernel->intensity, phrase_number((long long)kernel->roof).text, reached.text);
}

static const CaseResult *shown_case(const Report *report, const char *wanted) {
  const CaseResult *dearest = report->cases;
  for (const CaseResult *each = dearest; each < report->cases + report->case_count; ++each) {
    if (wanted && strcmp(each->name, wanted) == 0) return each;
    if (each->cycles > dearest->cycles) dearest = each;
  }
  return dearest;
}

static void write_kernels(const Report *report, Listing listing, Text *out) {
  const Profile *profile = &report->profile;
  const char *name = shown_case(report, listing.shown_case)->name;
  size_t count = 0;
  if (listing.shown_case && strcmp(listing.shown_case, name) != 0)
    text_printf(out, "\nThere is no case '%s', so this is the slowest.",
                phrase_clean_string(listing.shown_case).text);
  text_printf(out, "\nKernels of case '%s':\n", phrase_clean_string(name).text);
  for (const KernelCost *each = profile->kernels; each < profile->kernels + profile->kernel_count;
       ++each)
    if (strcmp(each->case_name, name) == 0 && ++count <= SHOWN_KERNELS) write_kernel(each, out);
  if (count > SHOWN_KERNELS)
    text_printf(out, "  and %lu more.\n", (unsigned long)(count - SHOWN_KERNELS));
}

static void write_load_waits(const Profile *profile, Listing listing, Text *out) {
  const LineCost *longest = profile->lines;
  for (const LineCost *each = longest; each < profile->lines + profile->line_count; ++each)
    if (each->waited > longest->waited) longest = each;
  if (longest->waited > 0)
    text_printf(out, "  The most waiting for loads, %s in all blocks together, is at line %s%s\n",
                counted(longest->waited, "cycle").text, line_label(longest->line).text,
                excerpt(listing, longest->line).text);
}

static void write_tile_profile(const Report *report, Listing listing, Text *out) {
  const Profile *profile = &report->profile;
  write_kernels(report, listing, out);
  write_lines(profile, listing, out);
  write_load_waits(profile, listing, out);
  write_calls(profile, listing, out);
  write_aims(report, out);
  for (const Advice *advice = profile->advice; advice < profile->advice + profile->advice_count;
       ++advice) {
    text_printf(out, "\nAdvice, from case '%s':\n%6s%s\n",
                phrase_clean_string(advice->case_name).text, line_label(advice->line).text,
                excerpt(listing, advice->line).text);
    report_write_wrapped("  ", "  ", advice->message, out);
  }
}

void profile_write_text(const Report *report, Listing listing, Text *out) {
  const Profile *profile = &report->profile;
  if (profile->line_count == 0) return;
  if (report->case_count > 0) {
    write_tile_profile(report, listing, out);
    return;
  }
  write_lines(profile, listing, out);
  write_calls(profile, listing, out);
  write_queues(profile, report->figures.cycles, out);
  write_cores(profile, report->figures.cycles, out);
  write_peak(&profile->peak, out);
  write_rounds(profile, out);
  write_aims(report, out);
  write_what_if(&profile->what_if, report->figures.score, out);
}
