# The player as a shared library, which takes from the core only what it calls.

PLAYER = $(CORE_BUILD)/libtousle_player.so

all: $(PLAYER)

# It stays loaded, since its worker threads outlive any player.
$(PLAYER).1: $(CORE_BUILD)/core/player/player.o $(CORE_BUILD)/libtousle.a
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $^ -pthread \
		-Wl,-soname,$(@F),--gc-sections,--as-needed,--exclude-libs,ALL,-z,nodelete \
		$(shell pkg-config --libs libcjson libxxhash libzstd) -lm

$(PLAYER): $(PLAYER).1
	@ln -sf $(<F) $@

$(BUILD)/examples/procedural.tidy: FLAGS += -Icore/player

include scripts/hosts/usd/usd.mk
