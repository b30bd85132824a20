# How MinGW-w64 compiles and links, against the libraries of ../libraries.mk. See ../posix/toolchain.mk.

TARGET = x86_64-w64-mingw32
override CC = $(TARGET)-gcc-posix
override CXX = $(TARGET)-g++-posix
override AR = $(TARGET)-ar
# Objects share their pointers to other objects' functions, so hiding those would leave them empty.
override OBJCOPY = $(TARGET)-objcopy --keep-global-symbol='.refptr.*'
AR_FLAGS = qcsD
EXE = .exe
MODULE = dll

cflags = -isystem $(LIBRARIES)/include -D_FILE_OFFSET_BITS=64 -D__USE_MINGW_ANSI_STDIO=1 \
	-D_USE_MATH_DEFINES -DEPOXY_PUBLIC=extern -DCJSON_HIDE_SYMBOLS -Wno-format
libs = $(addprefix -l,$(patsubst lib%,%,$(filter-out libedit lua5.4 stb,$(1)))) -lz

# Everything but Windows' own libraries is linked in, MinGW's runtime too.
override LDFLAGS += -static -L$(LIBRARIES)/lib -Wl,--no-insert-timestamp
SYSTEM_LIBS = -lstdc++ -lm -lcrypt32
VIEWER_LIBS = -lgdi32 -limm32 -Wl,--exclude-libs,ALL
DROP_UNUSED = -Wl,--gc-sections
MODULE_LDFLAGS = -shared
