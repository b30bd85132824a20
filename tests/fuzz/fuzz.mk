# Every tests/fuzz/NAME.c is a libFuzzer target (see fuzz.h). Every tests/fuzz/*.lua writes seeds
# into out/NAME/. Needs clang and libclang-rt-dev. A failing input is left in build/fuzz/.

FUZZ_SECONDS ?= 60
FUZZ_RUNS ?= 10000
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_CFLAGS = -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION

.PHONY: fuzz fuzz-quick fuzz-prepare

# Each target starts from its seeds, and keeps what it finds in the folder that is named first.
define run_fuzzers
	@for target in $(FUZZ_TARGETS); do \
		found=$(FUZZ_BUILD)/$(1)/$$target seeds=$(FUZZ_BUILD)/seeds/$$target; \
		log=$(FUZZ_BUILD)/$$target.log; mkdir -p $$found $$seeds; \
		$(FUZZ_BUILD)/fuzzers/$$target $(2) -max_len=16384 -timeout=20 -malloc_limit_mb=512 \
			-artifact_prefix=$(FUZZ_BUILD)/$$target- $$found $$seeds > $$log 2>&1 \
			|| { tail -n 60 $$log; exit 1; }; \
		echo "fuzz $$target: $$(tail -n 1 $$log)"; \
	done
endef

fuzz: fuzz-prepare ## fuzz each file reader for FUZZ_SECONDS
	$(call run_fuzzers,corpus,-max_total_time=$(FUZZ_SECONDS))

fuzz-quick: fuzz-prepare ## a short, seeded run of each fuzzer
	@rm -rf $(FUZZ_BUILD)/quick
	$(call run_fuzzers,quick,-seed=1 -runs=$(FUZZ_RUNS))

fuzz-prepare: all
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CXX=clang++ CFLAGS='$(FUZZ_CFLAGS)' \
		$(FUZZ_TARGETS:%=$(FUZZ_BUILD)/fuzzers/%)
	@for script in tests/fuzz/*.lua; do $(BUILD)/tousle $$script out=$(FUZZ_BUILD)/seeds || exit 1; done

# No reader reaches these, and they are slow to instrument.
UNREAD = groom/ game/ render/ motion/direct/ motion/deform/follow motion/deform/wrap
READERS = $(filter-out $(foreach start,$(UNREAD),$(BUILD)/core/$(start)%),$(CORE))

$(BUILD)/fuzzers/%: $(BUILD)/tests/fuzz/%.o $(READERS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(LINK) -fsanitize=fuzzer

-include tests/interop/interop.mk
