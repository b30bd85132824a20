# Every tests/fuzz/NAME.c is a libFuzzer target (see fuzz.h). Every tests/fuzz/*.lua writes seeds
# into out/NAME/. Needs clang and libclang-rt-dev. A failing input is left in build/fuzz/.

FUZZ_SECONDS ?= 60
FUZZ_RUNS ?= 10000
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_CFLAGS = -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION

.PHONY: fuzz fuzz-quick fuzz-prepare

# run_fuzzer FOLDER, OPTIONS: the target starts from its seeds, and keeps what it finds in FOLDER.
define run_fuzzer
	@found=$(FUZZ_BUILD)/$(1)/$* seeds=$(FUZZ_BUILD)/seeds/$* log=$(FUZZ_BUILD)/$*.log; \
	mkdir -p $$found $$seeds; \
	$(FUZZ_BUILD)/fuzzers/$* $(2) -max_len=16384 -timeout=20 -malloc_limit_mb=512 \
		-print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$*- $$found $$seeds > $$log 2>&1 \
		|| { tail -n 60 $$log; exit 1; }; \
	echo "fuzz $*: $$(sed -n 's/^stat::number_of_executed_units: *//p' $$log) inputs, no fault"
endef

fuzz: $(FUZZ_TARGETS:%=fuzz-long/%) ## fuzz each file reader for FUZZ_SECONDS of processor time

fuzz-quick: $(FUZZ_TARGETS:%=fuzz-quick/%) ## a short, seeded run of each fuzzer

fuzz-long/%: export FUZZ_CPU_SECONDS = $(FUZZ_SECONDS)
fuzz-long/%: fuzz-prepare
	$(call run_fuzzer,corpus)

fuzz-quick/%: fuzz-prepare
	@rm -rf $(FUZZ_BUILD)/quick/$*
	$(call run_fuzzer,quick,-seed=1 -runs=$(FUZZ_RUNS))

fuzz-prepare: all
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CXX=clang++ CFLAGS='$(FUZZ_CFLAGS)' \
		$(FUZZ_TARGETS:%=$(FUZZ_BUILD)/fuzzers/%)
	@for script in tests/fuzz/*.lua; do $(BUILD)/tousle $$script out=$(FUZZ_BUILD)/seeds || exit 1; done

# No reader reaches these, and they are slow to instrument.
UNREAD = groom/ game/ render/ motion/direct/ motion/deform/wrap
READERS = $(filter-out $(foreach start,$(UNREAD),$(BUILD)/core/$(start)%),$(CORE))

$(BUILD)/fuzzers/%: $(BUILD)/tests/fuzz/%.o $(BUILD)/tests/checks/fuzz_clock.o $(READERS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(LINK) -fsanitize=fuzzer

-include tests/interop/interop.mk
