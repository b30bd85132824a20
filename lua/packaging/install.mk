# Installing, and the tarball. docs/install.md says what goes where.

VERSION := $(shell sed -n 's/.*TSL_VERSION "\(.*\)"/\1/p' core/tousle.h)
ROCKSPEC = tousle-$(VERSION)-1.rockspec

# The command finds its library by looking up from itself, so these move together.
PREFIX ?= /usr/local
LUA_VERSION = $(if $(filter luajit,$(LUA)),5.1,5.4)
BINDIR = $(PREFIX)/bin
LUADIR = $(PREFIX)/share/lua/$(LUA_VERSION)
LUA_LIBDIR = $(PREFIX)/lib/lua/$(LUA_VERSION)
COMMAND = $(BINDIR)/tousle$(if $(filter luajit,$(LUA)),-luajit)

MODULES = $(BUILD)/lib/tousle/core.so $(if $(filter 0,$(VIEWER)),,$(BUILD)/lib/tousle/viewer.so)
HEADERS = $(filter-out core/tousle.h,$(filter core/%.h,$(shell $(CC) $(FLAGS) -MM core/tousle.h)))

# Under PREFIX, by generate.lua.
GENERATED = share/man/man1/tousle.1 share/bash-completion/completions/tousle \
	share/zsh/site-functions/_tousle share/tousle/types/tousle.lua

.PHONY: dist fixtures install install-lua install-rest lua-files rockspec test-install uninstall

# What installing needs is built by plain `make`, so that `sudo make install` builds nothing.
ifneq ($(LUA),luajit)
all: $(BUILD)/libtousle.a
install: install-rest
endif

$(CORE_BUILD)/libtousle.a: $(CORE)
	@echo "ar   $@"
	@rm -f $@ && $(AR) $(AR_FLAGS) $@ $^

# copy FOLDER, FILES, TO: keeps the files' paths under FOLDER.
copy = cd $(1) && for file in $(2); do install -D -m 644 "$$file" "$(3)/$$file" || exit 1; done

# All that LuaRocks builds and installs.
lua-files: $(BUILD)/tousle $(MODULES)

install-lua: lua-files
	@rm -rf "$(DESTDIR)$(LUADIR)/tousle" "$(DESTDIR)$(LUA_LIBDIR)/tousle"
	@install -D $(BUILD)/tousle "$(DESTDIR)$(COMMAND)"
	@install -D -t "$(DESTDIR)$(LUA_LIBDIR)/tousle" $(MODULES)
	@to=$$(realpath -m "$(DESTDIR)$(LUADIR)") && ($(call copy,lua,$$(find tousle -name '*.lua'),$$to)) && \
		$(call copy,.,$$(find scripts viewer -type f ! -path 'viewer/native/*' ! -path 'scripts/hosts/usd/*' ! -name '*.mk'),$$to/tousle/shipped)

install: install-lua ## install under PREFIX (/usr/local), staged under DESTDIR
	@umask 022 && "$(DESTDIR)$(COMMAND)" lua/precompile.lua \
		"out=$(DESTDIR)$(LUADIR)/tousle/library.luac" "staging=$(if $(DESTDIR),$$(realpath "$(DESTDIR)"))"
	@echo "installed $(DESTDIR)$(COMMAND)"

# The headers name one another from core/, which is tousle/ once they are installed.
install-rest: $(BUILD)/libtousle.a $(PLAYER) install-lua
	@umask 022 && top="$(DESTDIR)$(PREFIX)" && rm -rf "$$top/include/tousle" && \
	for header in $(HEADERS:core/%=tousle/%) tousle.h; do \
		mkdir -p "$$(dirname "$$top/include/$$header")" && \
		sed 's|^#include "|&tousle/|' core/$${header#tousle/} > "$$top/include/$$header" || exit 1; \
	done && \
	install -D -m 644 -t "$$top/lib" $< && \
	install -D -m 644 -t "$$top/share/doc/tousle" LICENSE && mkdir -p "$$top/lib/pkgconfig" && \
	sed 's|@VERSION@|$(VERSION)|; s|@PACKAGES@|$(filter-out libedit,$(PACKAGES))|' \
		lua/packaging/tousle.pc.in > "$$top/lib/pkgconfig/tousle.pc" && \
	install -m 644 core/player/tousle_player.h "$$top/include" && \
	install -t "$$top/lib" $(PLAYER).1 && ln -sf $(notdir $(PLAYER)).1 "$$top/lib/$(notdir $(PLAYER))" && \
	sed 's|@VERSION@|$(VERSION)|' lua/packaging/tousle-player.pc.in > "$$top/lib/pkgconfig/tousle-player.pc" && \
	"$(DESTDIR)$(COMMAND)" lua/packaging/generate.lua "out=$$top"

uninstall: ## remove what install put under PREFIX
	rm -rf "$(DESTDIR)$(COMMAND)" "$(DESTDIR)$(LUADIR)/tousle" "$(DESTDIR)$(LUA_LIBDIR)/tousle"
ifneq ($(LUA),luajit)
	rm -rf $(foreach path,$(GENERATED) share/tousle share/doc/tousle include/tousle include/tousle.h \
		lib/libtousle.a lib/pkgconfig/tousle.pc include/tousle_player.h lib/libtousle_player.so \
		lib/libtousle_player.so.1 lib/pkgconfig/tousle-player.pc,"$(DESTDIR)$(PREFIX)/$(path)")
endif

# The same commit gives the same bytes.
dist: ## write the source as a tarball in build/; needs a git checkout
	@mkdir -p $(BUILD) && git ls-files -z > $(BUILD)/dist.list
	@tar --null -T $(BUILD)/dist.list --transform 's|^|tousle-$(VERSION)/|S' --owner=0 --group=0 \
		--numeric-owner --mode=u=rwX,go=rX --mtime=@$$(git log -1 --format=%ct) -I 'gzip -n' \
		-cf $(BUILD)/tousle-$(VERSION).tar.gz
	@echo "wrote $(BUILD)/tousle-$(VERSION).tar.gz"

URL ?= git+file://$(CURDIR)

rockspec: ## write a rockspec in build/ that fetches from URL (this checkout)
	@mkdir -p $(BUILD)
	@sed 's|^source = .*|source = { url = "$(URL)" }|' $(ROCKSPEC) > $(BUILD)/$(ROCKSPEC)
	@echo "wrote $(BUILD)/$(ROCKSPEC)"

fixtures: all ## write this version's sample of each stored format, once for a release
	mkdir tests/fixtures/$(VERSION)
	TOUSLE_BUILD=$(BUILD) $(BUILD)/tousle tests/fixtures/write.lua out=tests/fixtures/$(VERSION)

REUSE ?= 1

test-install: all dist ## install from the tarball and with LuaRocks, and use it; REUSE=0 compiles anew
	@VIEWER=$(VIEWER) sh tests/install.sh $(VERSION) $(abspath $(BUILD)) $(REUSE)
