/* The trace reader. With an odd first byte the input is the trace itself. With an even one, five
 * bytes make a record whose matrices exist, which gets the fuzzer past the first checks. */
#include "grader/formats/report_json.h"
#include "grader/rater/dataset.h"
#include "grader/rater/state.h"
#include "tests/fuzz/fuzz.h"

static Record plausible(const Replay *replay, const uint8_t *bytes) {
  const uint32_t count = (uint32_t)replay->machine.cell_count;
  Record call = {.op = bytes[0] % OP_COUNT,
                 .place = IN_HBM + bytes[1] % 2,
                 .axis = bytes[1] / 2 % 8,
                 .line = 1 + bytes[1] / 16};
  call.a = count - 1 - bytes[2] % (count - 1);
  call.b = call.op < INSTRUCTION_COUNT && INSTRUCTIONS[call.op].operands == 2
               ? count - 1 - bytes[3] % (count - 1)
               : bytes[3] % 8;
  call.result = bytes[4] < 200 ? count : bytes[4] % count;
  return call;
}

static void feed(Replay *replay, bool raw, const uint8_t *data, size_t size) {
  const size_t step = raw ? sizeof(Record) : 5;
  for (bool going = true; going && size >= step; data += step, size -= step) {
    Record call;
    if (raw) memcpy(&call, data, sizeof call);
    if (!raw) call = plausible(replay, data);
    going = replay_feed(replay, &call, 1);
  }
  replay_finish(replay, raw ? size : 0);
}

static ReplayOptions options_from(uint8_t choice) {
  ReplayOptions options = {
      .rules = rules_default(), .language = choice >> 1 & 1, .show_values = choice >> 2 & 1};
  options.rules.rounds = 3;
  options.rules.dimension = 4;
  options.rules.limits.floats = options.rules.limits.work = 100000;
  return options;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0) return 0;
  const ReplayOptions options = options_from(*data);
  float dataset[128];
  AUTO_FREE Report *report = report_new();
  require(report && dataset_bytes(&options.rules) <= sizeof dataset &&
          dataset_fill_sample(&options.rules, dataset));
  Replay *replay = replay_new(&options, dataset, report);
  require(replay);
  feed(replay, *data & 1, data + 1, size - 1);
  replay_free(replay);
  AUTO_TEXT Text shown = {0};
  report_write_text(report, (Listing){"a.c", "one\ntwo", 7}, &shown);
  require(report->status >= STATUS_GRADED && report_encode(report, &shown) &&
          utf8_is_valid(shown.bytes, shown.length));
  return 0;
}
