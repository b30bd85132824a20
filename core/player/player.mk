# The player as a shared library, which takes from the core only what it calls.

PLAYER = $(CORE_BUILD)/libtousle_player.so
PLAYER_OBJECTS = $(CORE_BUILD)/core/player/player.o $(CORE_BUILD)/libtousle.a
PLAYER_LIBS = $(call libs,libcjson libxxhash libzstd) -lm -pthread

ifeq ($(SYSTEM),posix)
all: $(PLAYER)
endif

$(PLAYER).1: $(PLAYER_OBJECTS)
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(DROP_UNUSED) $(PLAYER_LDFLAGS) -o $@ $^ $(PLAYER_LIBS)

$(PLAYER): $(PLAYER).1
	@ln -sf $(<F) $@

$(BUILD)/examples/procedural.tidy $(BUILD)/tests/downloads/play.tidy: FLAGS += -Icore/player

include scripts/hosts/usd/usd.mk
