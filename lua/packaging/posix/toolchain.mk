# How Linux and macOS compile and link. ../windows/toolchain.mk sets the same names.

OBJCOPY ?= objcopy
AR_FLAGS = qcsD
EXE =
MODULE = so

# cflags PACKAGES and libs PACKAGES
cflags = $(shell pkg-config --cflags $(1) 2>/dev/null)
libs = $(shell pkg-config --libs $(1) 2>/dev/null)

ifneq ($(shell uname),Darwin)
SYSTEM_LIBS = -lstdc++ -lm -ldl -lresolv
VIEWER_LIBS = -ldl
DROP_UNUSED = -Wl,--gc-sections
MODULE_LDFLAGS = -shared
# The player stays loaded, since its worker threads outlive any one use.
PLAYER_LDFLAGS = -shared -Wl,-soname,$(@F),--as-needed,--exclude-libs,ALL,-z,nodelete
else
export CPATH := $(shell brew --prefix)/include
export LIBRARY_PATH := $(shell brew --prefix)/lib
export PKG_CONFIG_PATH := $(shell brew --prefix lua@5.4)/lib/pkgconfig:$(PKG_CONFIG_PATH)
PACKAGES := $(filter-out libedit,$(PACKAGES))
SYSTEM_LIBS = -lc++ -ledit -liconv -lresolv
AR_FLAGS = qcs
DROP_UNUSED = -Wl,-dead_strip
MODULE_LDFLAGS = -bundle -undefined dynamic_lookup
PLAYER_LDFLAGS = -dynamiclib -install_name @rpath/$(@F)
endif
