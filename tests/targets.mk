# The targets that check the product. The top Makefile includes this file.

SOURCES = $(call find,base sim sandbox grader server tests examples,*.[ch]) $(call find,sim,*.?pp)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: programs suites test-on soak bench passes sanitized-programs racing-program races without-nats
.PHONY: fuzz fuzzing lint lint-includes lint-pages lint-replies format

programs: $(BUILD)/attnjudge $(BUILD)/tests

# ONLY="sim/ rater/" picks suites by the start of their names. ALL_SUITES=1 adds those that
# need Chromium or nats-server.
suites: programs
	$(BUILD)/tests $(ONLY)

test:
	@deploy/packages.sh build $(NATS_PACKAGES) test
	@$(MAKE) -s suites

# The README's commands on another release, which is made in SYSTEM and kept. Then both systems
# grade every solution that there is, and must agree.
SYSTEM ?= $(BUILD)/systems/$(RELEASE)
ON_RELEASE = tests/systems/on.sh '$(RELEASE)' '$(SYSTEM)'
test-on:
	@deploy/packages.sh build $(NATS_PACKAGES) test systems
	@$(ON_RELEASE) tests/systems/readme.sh ONLY='$(ONLY)'
	@$(MAKE) -s all
	@tests/systems/verdicts.sh $(BUILD)/attnjudge >$(BUILD)/verdicts.here
	@$(ON_RELEASE) tests/systems/verdicts.sh build/attnjudge >$(BUILD)/verdicts.$(RELEASE)
	@diff $(BUILD)/verdicts.here $(BUILD)/verdicts.$(RELEASE)
	@echo "$$(wc -l <$(BUILD)/verdicts.here) solutions get the same verdict here and on $(RELEASE)."

# `make check` runs a suite under ASan and UBSan, unless it spends its time in packaging, in other
# compilers, in boxes or in arithmetic on large matrices, or repeats commands that others run there.
# `UNSANITIZED=` leaves none out.
UNSANITIZED := deploy/install deploy/upgrade grader/cases server/kit server/leftovers server/starvation \
  server/disk_use server/announcing server/assignment_set server/reasons tiles/kit \
  grader/examples grader/hostile_run grader/honest labs/ tiles/expected tiles/repairs
# These test the service. They give the rater nothing that other suites do not, so their sanitized
# daemon has the rater that ships, which is several times as fast.
SERVICE := server/ api/ browser/ deploy/ release/ nats/ lti/ tiles/course
# These run in both builds, since the optimiser must change no figure and open no wall.
OPTIMISED := sim/ rater/ tiles/model sandbox/ grader/golden
# In these the daemon's threads meet. A race ends the daemon, and so fails its test.
THREADED := server/deadline server/limits server/load server/end_to_end server/rejudge nats/grading \
  server/live_runs lti/sync

# A sanitizer's tables hold 100,000 addresses, which a movable program would correct at every start.
INSTRUMENTED = NATS=1 CFLAGS='-O1 -g1' LDFLAGS=-no-pie SHIPPED=$(BUILD)
SANITIZED = $(INSTRUMENTED) BUILD=$(BUILD)/check WERROR=-Werror SANITIZE='$(SANITIZERS)'

# Tests often wait, so the fuzzers and the linters run beside them and take the time that is left.
check:
	@deploy/packages.sh build nats test check
	@$(MAKE) -s programs NATS=1 WERROR=-Werror CFLAGS='-O2 -g1'
	@$(MAKE) -s sanitized-programs racing-program NATS=1
	@$(MAKE) -s passes fuzzing lint NATS=1 FUZZ_OPTIONS='-seed=1 -runs=2500' ANALYZER_NODES=$(CHECK_NODES)

sanitized-programs: all
	@$(MAKE) -s programs $(BUILD)/check/service/attnjudge without-nats $(SANITIZED)
racing-program: all
	@$(MAKE) -s all $(INSTRUMENTED) BUILD=$(BUILD)/races SANITIZE=-fsanitize=thread

passes:
	@ALL_SUITES=1 $(BUILD)/check/tests $(addprefix -,$(UNSANITIZED) $(SERVICE))
	@ALL_SUITES=1 TESTED_PROGRAM=$(BUILD)/check/service/attnjudge \
	  $(BUILD)/check/tests $(SERVICE) $(addprefix -,$(UNSANITIZED))
	@ALL_SUITES=1 $(MAKE) -s test ONLY='$(UNSANITIZED) $(OPTIMISED)'
	@$(MAKE) -s races

races: racing-program $(BUILD)/tests
	@ALL_SUITES=1 FEW_CASES=1 TSAN_OPTIONS='halt_on_error=1' G_SLICE=always-malloc \
	  TESTED_PROGRAM=$(BUILD)/races/attnjudge $(BUILD)/tests $(THREADED)

# The program with the rater of the build in SHIPPED. Only one object differs.
$(BUILD)/service/execution.o: grader/run/execution.c $(BUILD)/main/grader/run/execution.o $(SHIPPED)/rater
	@mkdir -p $(@D)
	$(C) $(SANITIZE) -UBUILD_FOLDER -DBUILD_FOLDER='"$(SHIPPED)"' -c $< -o $@
$(BUILD)/service/attnjudge: $(BUILD)/service/execution.o \
  $(call objects,main,server/main.c $(filter-out grader/run/execution.c,$(CORE)))
	$(C) $(SANITIZE) $(LDFLAGS) $^ $(LIBRARIES) -o $@

# The program as NATS=0 links it, from the objects that are there already.
$(BUILD)/without-nats: $(call objects,main,server/main.c server/nats/absent.c $(filter-out server/nats/%,$(CORE)))
	$(C) $(SANITIZE) $(LDFLAGS) $^ $(filter-out -lnats,$(LIBRARIES)) -o $@
without-nats: $(BUILD)/without-nats
	@tests/nats/absent.sh $<

# The counts and configurations of which `make test` runs a sample.
soak:
	@deploy/packages.sh build $(NATS_PACKAGES) test
	@SOAK=1 CK_TIMEOUT_MULTIPLIER=20 $(MAKE) -s suites

# One suite at a time, so that each has the machine to itself.
BENCHES ?= $(patsubst tests/%_bench.c,%,$(call buildable,tests/bench/*_bench.c))
bench:
	@deploy/packages.sh build $(NATS_PACKAGES) test bench
	@$(MAKE) -s all $(BUILD)/bench $(BUILD)/baseline
	@for suite in $(BENCHES); do $(BUILD)/bench $$suite || exit 1; done

# The first release, from git's history, to compare with.
$(BUILD)/baseline:
	mkdir -p $@.new && git archive 9b434a8 | tar -xC $@.new
	$(MAKE) -C $@.new all BUILD=build
	mv $@.new $@

$(BUILD)/bench: $(call objects,main,$(call buildable,tests/bench/*.c tests/support/*.c) $(CORE)) $(NATS_CHOICE)
	$(C) $(LDFLAGS) $(filter %.o,$^) $(LIBRARIES) $(shell pkg-config --libs check) -o $@

FUZZ_OPTIONS ?= -max_total_time=300
FUZZERS := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZED := $(SIM) $(call find,base grader/data grader/job $(RATING) grader/report,*.c) $(filter-out %/given.c,$(wildcard server/gradebook/*.c)) \
  $(addprefix server/course/,assignments/schedule.c assignments/file.c assignments/keys.c times.c time_parsing.c messages.c)
FUZZ_C = clang -std=c11 $(COMMON) -O1 -g1 $(SANITIZERS) 

fuzz:
	@deploy/packages.sh build nats check
	@$(MAKE) -s fuzzing

# What a run has learnt stays in its corpus for the next; a crash is saved beside it.
fuzzing: $(addprefix fuzzing/,$(FUZZERS))
fuzzing/%: $(BUILD)/fuzz/%
	@mkdir -p $<.corpus
	@$< $(FUZZ_OPTIONS) -artifact_prefix=$<. $<.corpus tests/fuzz/seeds 2>$<.log || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"

$(addprefix $(BUILD)/fuzz/,$(FUZZERS)): $(BUILD)/fuzz/%: $(call objects,fuzz,tests/fuzz/%.c $(FUZZED))
	$(FUZZ_C) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@
$(BUILD)/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_C) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@
-include $(if $(wildcard $(BUILD)/fuzz),$(call find,$(BUILD)/fuzz,*.d))

# These do on purpose what clang-tidy forbids.
UNTIDY := tests/solutions/lax.c tests/solutions/whole_library.c
lint: lint-includes lint-pages lint-replies $(addprefix tidy/,$(filter-out $(UNTIDY),$(filter %.c %.cpp,$(SOURCES))))
	clang-format --dry-run --Werror $(SOURCES)
	pyflakes3 $(call find,tests,*.py)

lint-includes:
	tests/lint/includes.sh

lint-replies:
	python3 tests/api/shapes.py docs

# Only Debian's own build of Node looks for Debian's modules by itself.
lint-pages:
	@mkdir -p build
	python3 tests/api/shapes.py types > build/replies.d.ts
	tsc -p server/pages
	NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix server/pages

# A solution need not use every parameter of Calculate.
tidy/examples/% tidy/tests/solutions/% $(addprefix tidy/,$(wildcard tests/labs/*/*.c)): TIDY_OPTIONS := --checks=-misc-unused-parameters \
  --extra-arg=-Isim/solution --extra-arg=-Wno-unused-parameter
# The analyzer leaves a function after so many nodes of its graph of paths. It takes the blocks that
# it has not seen first, so the later nodes only combine them anew, at most of the cost.
ANALYZER_NODES ?= 225000
CHECK_NODES ?= 25000
tidy/%:
	@clang-tidy --quiet $(TIDY_OPTIONS) $* -- $(if $(filter %.c,$*),-std=c11,-std=gnu++20) $(COMMON) \
	  -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES) 2>/dev/null

format:
	clang-format -i $(SOURCES)
