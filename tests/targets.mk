# The targets that check the product. The top Makefile includes this file.

SOURCES = $(call find,sim sandbox grader server tests,*.[ch]) $(call find,sim,*.?pp)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: suites lint format

# ONLY="sim/ rater/" picks suites by the start of their names.
suites: $(BUILD)/attnjudge $(BUILD)/tests
	$(BUILD)/tests $(ONLY)

test:
	@deploy/packages.sh build test
	@$(MAKE) -s suites

check:
	@deploy/packages.sh build test check
	@$(MAKE) -s lint
	@$(MAKE) -s suites BUILD=$(BUILD)/check CFLAGS='-O1 -g1' WERROR=-Werror SANITIZE='$(SANITIZERS)'

lint: $(addprefix tidy/,$(filter %.c %.cpp,$(SOURCES)))
	clang-format --dry-run --Werror $(SOURCES) $(call find,examples,*.c)

tidy/%:
	@clang-tidy --quiet $* -- $(if $(filter %.c,$*),-std=c11,-std=gnu++20) $(COMMON) 2>/dev/null

format:
	clang-format -i $(SOURCES) $(call find,examples,*.c)
