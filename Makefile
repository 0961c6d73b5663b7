# make          builds build/attnjudge
# make NATS=0   the same without libnats, and so without workers on other machines
# make run      installs what is missing, and serves a demo
# make test     installs what is missing, and runs the tests
# make check    every test, most under sanitizers, and the linters
# make install  installs under PREFIX; `make deb` builds a Debian package

VERSION := 0.1.0
BUILD ?= build

# NATS=1 insists on libnats. Left alone, it is used if it has the newest function that is called.
NATS ?= auto
NATS_PACKAGES := $(if $(filter 0,$(NATS)),,nats)
nats_links = $(shell echo 'int main(void) { return natsOptions_SetCustomInboxPrefix(0, 0); }' | \
  $(CC) $(CPPFLAGS) -include nats/nats.h -xc - $(LDFLAGS) -lnats -o /dev/null 2>/dev/null && echo 1)
WITH_NATS := $(if $(filter auto,$(NATS)),$(nats_links),$(filter-out 0,$(NATS)))
NATS_CHOICE := $(BUILD)/nats.$(or $(WITH_NATS),0)

CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
STRIP ?= -s
MAKEFLAGS += --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))

PACKAGES := libmicrohttpd libcjson sqlite3 libsodium inih libzstd glib-2.0 icu-uc uchardet libcmark-gfm \
  jose libcurl libsystemd
LIBRARY_HEADERS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I glib-2.0 2>/dev/null))

# -ffp-contract=off keeps the arithmetic bit-exact. WERROR and SANITIZE are for `make check`.
HOST_GLIBCXX := $(shell $(CXX) -xc++ -include cstddef -dM -E /dev/null 2>&1 | sed -n 's/.define __GLIBCXX__ //p')
COMMON = -I. $(LIBRARY_HEADERS) -D_GNU_SOURCE -DBUILD_FOLDER='"$(BUILD)"' -DVERSION='"$(VERSION)"' \
  -DHOST_GLIBCXX_DATE='"$(HOST_GLIBCXX)"' -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off $(WERROR) $(CPPFLAGS)
C = $(CC) -std=c11 $(COMMON) -fstack-protector-strong $(CFLAGS)
# Packing the scheduler's fields into vectors only stalls it.
FAST := -DINLINE_HOT_PATHS -O3 -fno-tree-slp-vectorize
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lcsv -lm -pthread $(if $(WITH_NATS),-lnats -lcrypto)
SECCOMP = $(shell pkg-config --libs libseccomp)

find = $(sort $(shell find $(1) -name '$(2)'))
objects = $(patsubst %,$(BUILD)/$(1)/%.o,$(basename $(2)))

SIM := $(wildcard sim/*.c sim/course/*.c sim/tiles/*.c)
# All that rates a trace and words its report. It is standard C, since the kit is made from it.
RATING := grader/rater grader/trace grader/course grader/tiles grader/graph grader/explain
REPLAY := base/text.c grader/data/dataset.c $(call find,$(RATING),*.c) \
  $(addprefix grader/report/,chrome_trace.c log.c report.c report_text.c profile_text.c)
CONFINE := base/error.c base/system.c sandbox/filter.c
NATS_SOURCES := $(filter-out %/absent.c,$(wildcard server/nats/*.c))
LEFT_OUT := %_main.c grader/run/host_%.c %/main.c sandbox/filter.c grader/kit/% $(if $(WITH_NATS),%/absent.c,$(NATS_SOURCES))
CORE := $(SIM) $(filter-out $(LEFT_OUT),$(call find,base sandbox grader server,*.c))
buildable = $(filter-out $(if $(WITH_NATS),,tests/nats/% tests/support/nats_% tests/bench/nats_%),$(wildcard $(1)))
TESTS := $(call buildable,$(call find,tests,*_test.c) tests/support/*.c tests/release/release_term.c tests/api/exchanges.c tests/rater/script.c tests/deploy/installing.c tests/deploy/proxies.c)

.PHONY: all run test check clean
all: $(BUILD)/attnjudge

$(BUILD)/attnjudge: $(call objects,main,server/main.c $(CORE)) $(NATS_CHOICE)
	$(C) $(SANITIZE) $(LDFLAGS) $(filter %.o,$^) $(LIBRARIES) -o $@

# Remembers the choice, so that changing it links the program again.
$(NATS_CHOICE):
	@mkdir -p $(@D) && rm -f $(BUILD)/nats.* && touch $@
	@[ '$(NATS)$(WITH_NATS)' != auto ] || \
	  echo 'libnats is missing or too old: building without NATS, and so without workers on other machines.' >&2

$(BUILD)/tests: $(call objects,main,$(TESTS) $(CORE)) $(NATS_CHOICE)
	$(C) $(SANITIZE) $(LDFLAGS) $(filter %.o,$^) $(LIBRARIES) $(SECCOMP) $(shell pkg-config --libs check) -o $@

# Three small programs are compiled into the main one. The two that run in a box have no sanitizers,
# and the rater has one thread. Where SHIPPED names an ordinary build, what is the same comes from it.
LAUNCHER := $(addprefix sandbox/,launcher_main.c keeper.c members.c landlock.c) $(CONFINE)
HOST := $(wildcard grader/run/host_*.c sim/solution/*.c sim/solution/*.cpp) $(SIM) $(CONFINE)
RATER := grader/run/rater_main.c base/descriptor_passing.c base/files.c $(REPLAY) $(SIM) $(CONFINE)
RATER_SANITIZE := $(filter-out -fsanitize=thread,$(SANITIZE))

ifdef SHIPPED
$(addprefix $(BUILD)/,launcher host $(if $(RATER_SANITIZE),,rater)): $(BUILD)/%: $(SHIPPED)/%
	install -D $< $@
else
$(BUILD)/launcher: $(call objects,boxed,$(LAUNCHER))
	$(C) -flto=auto $(STRIP) $(LDFLAGS) $^ $(SECCOMP) -o $@
$(BUILD)/host: $(call objects,boxed,$(HOST)) grader/run/host.exports
	$(CXX) $(CXXFLAGS) -flto=auto $(STRIP) $(LDFLAGS) $(filter %.o,$^) -Wl,--dynamic-list=grader/run/host.exports \
	  -Wl,-z,now,--no-as-needed -lm -ldw $(SECCOMP) -o $@
endif

ifneq ($(RATER_SANITIZE),)
$(BUILD)/rater: $(call objects,main,$(RATER))
	$(C) $(RATER_SANITIZE) $(LDFLAGS) $^ -Wl,-z,now -lm $(SECCOMP) -o $@
else ifndef SHIPPED
$(BUILD)/rater: $(call objects,boxed,$(RATER))
	$(C) -flto=auto $(STRIP) $(LDFLAGS) $^ -Wl,-z,now -lm $(SECCOMP) -o $@
endif

# These let loops become vector code, and change no result.
VECTORISED := grader/data/seeded.c grader/graph/evaluate.c grader/tiles/memory.c grader/tiles/values.c
$(call objects,main,$(VECTORISED)) $(call objects,boxed,$(VECTORISED)): C += -O3 -fno-math-errno -fno-trapping-math

# Optimising the tests would take longer than it saves.
$(BUILD)/main/tests/%_test.o: C += -O0

$(BUILD)/main/sandbox/box.o: $(BUILD)/launcher
$(BUILD)/main/grader/run/execution.o: $(BUILD)/host $(BUILD)/rater
$(BUILD)/main/grader/run/toolchain.o: $(wildcard sim/solution/simulator.h sim/solution/tiles.h sim/solution/*.hpp)
$(BUILD)/main/server/course/operations/openapi.o: server/course/operations/replies.json
$(BUILD)/main/server/course/assignments/labs.o: $(wildcard examples/labs/*/*)
$(BUILD)/main/server/store/schema.o: schema.sql $(wildcard server/store/migrations/*)

$(BUILD)/main/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(C) $(SANITIZE) -MMD -MP -c $< -o $@
$(BUILD)/boxed/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(C) $(FAST) -flto=auto -MMD -MP -c $< -o $@
$(BUILD)/boxed/%.o: %.cpp Makefile
	@mkdir -p $(@D)
	$(CXX) -std=gnu++20 $(COMMON) $(CXXFLAGS) $(FAST) -flto=auto -MMD -MP -c $< -o $@
-include $(if $(wildcard $(BUILD)/main),$(call find,$(wildcard $(BUILD)/main $(BUILD)/boxed),*.d))

run:
	@deploy/packages.sh build $(NATS_PACKAGES)
	@$(MAKE) -s all
	@deploy/demo.sh $(BUILD)/attnjudge

clean:
	rm -rf $(BUILD)

include grader/kit/kit.mk
include server/pages/pages.mk
include deploy/install.mk
include tests/targets.mk
