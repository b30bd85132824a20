# Linters, the type checker and sanitizers. `.ci/run` installs what these need.

C_FILES = $(shell find core lua scripts/hosts tests viewer examples -name '*.[ch]' -o -name '*.cpp')
LUA_FILES = $(shell find docs lua scripts examples viewer tests -name '*.lua' \
	! -path 'tests/fixtures/*/*')
TIDIED = $(patsubst %,$(BUILD)/%.tidy,$(basename $(call sources,$(filter-out %.h scripts/% tests/hosts/% tests/bench/%,$(C_FILES)))))
SHELL_FILES = $(shell grep -rlE '^\#!/bin/(ba)?sh' .ci lua scripts tests)
PYTHON_FILES = $(shell find core docs examples lua scripts tests viewer -name '*.py')
TYPED_PYTHON = $(filter-out tests/%,$(PYTHON_FILES))
JS_FILES = $(shell find docs examples lua scripts tests viewer -name '*.js' -o -name '*.mjs')

.PHONY: format lint lint-scripts sanitize stubs test-checks test-clang test-luajit types

format: ## format all code
	clang-format -i $(C_FILES)
	stylua $(LUA_FILES)

lint: all $(TIDIED) lint-scripts ## check layers, formatting, the linters and the generated reference
	@sh .ci/layers
	@clang-format --dry-run -Werror $(C_FILES)
	@stylua --check $(LUA_FILES)
	@luacheck --quiet $(LUA_FILES)
	@for file in $(LUA_FILES); do luajit -bl $$file > /dev/null || exit 1; done
	@$(BUILD)/tousle help --markdown | cmp -s - docs/reference.md \
		|| { echo "docs/reference.md is stale; run 'make docs'"; exit 1; }

lint-scripts: ## lint the shell, Python and JavaScript; NPM is a folder that has eslint
	@shellcheck $(SHELL_FILES)
	@flake8 --max-line-length 120 --extend-ignore E203 $(PYTHON_FILES)
	@NODE_PATH=$(abspath $(NPM))/node_modules $(NPM)/node_modules/.bin/eslint \
		--config tests/checks/eslint.cjs $(JS_FILES)

# tidy FLAGS: the stamp is made again when a header that the file includes changes.
define tidy
	@mkdir -p $(@D)
	@clang $(1) -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(1) > $@ 2>&1 || { cat $@; exit 1; }
endef

$(BUILD)/%.tidy: %.c .clang-tidy
	$(call tidy,$(FLAGS))

$(BUILD)/%.tidy: %.cpp .clang-tidy
	$(call tidy,-std=c++17 $(filter-out -std=%,$(FLAGS)) $(TIDY_FLAGS))

$(BUILD)/viewer/%.tidy: TIDY_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(VIEWER_PACKAGES)))

-include $(wildcard $(patsubst %,%.d,$(filter $(BUILD)/viewer/% $(BUILD)/examples/%,$(TIDIED))))

# .luarc.json names build/stubs, whatever BUILD is, so that editors find them too.
stubs: all
	@mkdir -p build/stubs
	@TOUSLE_BUILD=$(abspath $(BUILD)) $(BUILD)/tousle tests/checks/stubs.lua out=build/stubs

types: stubs ## check the type annotations of the Lua and Python source
	lua-language-server --check=. --checklevel=Warning --logpath=$(BUILD)/types
	$(if $(TYPED_PYTHON),mypy --strict --ignore-missing-imports --cache-dir=$(BUILD)/mypy $(TYPED_PYTHON))

test-checks: stubs ## plant overruns and type errors, and see that the checks catch them
	@sh tests/checks/planted.sh $(abspath $(BUILD))/planted '$(FLAGS)' '$(FUZZ_CFLAGS)'

# The core's tests under all three sanitizers. Every operator, failed allocations and random chains
# run under those for addresses and undefined behaviour, and a larger job under that for threads.
sanitize: ## run under the sanitizers
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/address VIEWER=0 SCHEDULE= test-core $(BUILD)/address/tousle \
		CFLAGS='-O1 -fsanitize=address,undefined -fno-sanitize-recover=all'
	$(BUILD)/address/tousle tests/checks/every_operator.lua
	$(BUILD)/address/tousle tests/checks/allocations.lua
	$(BUILD)/address/tousle tests/checks/chains.lua first=1001 last=1300
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/thread VIEWER=0 SCHEDULE= test-core $(BUILD)/thread/tousle \
		CFLAGS='-O1 -fsanitize=thread' RUN='setarch -R'
	setarch -R $(BUILD)/thread/tousle --threads 3 tests/checks/threads.lua

$(BUILD)/hashes.txt: all
	@TOUSLE_BUILD=$(abspath $(BUILD)) TOUSLE_SUITE=hashes $(BUILD)/tousle tests/hashes.lua > $@

# same_hashes NAME, SETTINGS: builds under $(BUILD)/NAME, and compares the results with this build's.
define same_hashes
	@+$(MAKE) --no-print-directory BUILD=$(BUILD)/$(1) $(2) $(BUILD)/$(1)/hashes.txt
	@diff $(BUILD)/hashes.txt $(BUILD)/$(1)/hashes.txt
	@echo "$(1) gives the same $$(wc -l < $(BUILD)/hashes.txt) hashes"
endef

# The manual's snippets may use all of Lua 5.4.
test-luajit: $(BUILD)/hashes.txt ## run the specs under LuaJIT, and compare its hashes
	$(call same_hashes,luajit,LUA=luajit)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/luajit LUA=luajit test-specs \
		SPECS='$(filter-out %/docs_spec.lua,$(SPECS))'

test-clang: $(BUILD)/hashes.txt ## build with clang and no warnings, and compare its hashes
	$(call same_hashes,clang,CC=clang CXX=clang++ CFLAGS=-O2 WERROR=1)
