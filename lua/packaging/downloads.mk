# The downloads, which need no compiler. docs/install.md says what they hold.
#
# Each system's programs are gathered in a folder that is laid out as an installation's prefix, with
# their libraries' licences. download.sh adds the rest.

# Other people's source and its compiled libraries are kept here, for any number of checkouts.
DOWNLOADS_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tousle-downloads

SOURCE_PACKAGES = assimp cjson glfw3 imath imgui libepoxy libjpeg-turbo libpng1.6 libzstd lua5.4 \
	meshoptimizer openexr opensubdiv tiff xxhash

# The packages whose code is in both downloads.
LICENSED = gcc-12-base libassimp-dev libcjson-dev libepoxy-dev libglfw3-dev libimath-dev libimgui-dev \
	libjpeg62-turbo-dev liblua5.4-dev libmeshoptimizer-dev libopenexr-dev libosd-dev libpng-dev libstb-dev \
	libtiff-dev libutfcpp-dev libxxhash-dev libzstd-dev zlib1g-dev

# libraries SYSTEM: their folder, which is a new one whenever their recipe changes.
libraries = $(DOWNLOADS_CACHE)/$(1)-$(firstword $(shell cksum lua/packaging/libraries.mk))

$(call libraries,%)/done:
	@test -d /usr/include/utf8cpp && { [ $* = linux ] || command -v x86_64-w64-mingw32-g++-posix > /dev/null; } \
		|| { echo "First run: sh .ci/setup $*" >&2; exit 1; }
	@mkdir -p $(@D) && cd $(@D) && exec 9> ../lock && flock 9 && if [ ! -f done ]; then \
		sh $(CURDIR)/lua/packaging/sources.sh ../sources $(SOURCE_PACKAGES) && \
		$(MAKE) --no-print-directory -f $(CURDIR)/lua/packaging/libraries.mk FOR=$*; fi

# download PROGRAMS, PLATFORM, ENDING, PACKAGES: packs one. PACKAGES have code in it, beside LICENSED.
define download
	@sh lua/packaging/licences.sh $(1) $(LICENSED) $(4)
	@cp $(DOWNLOADS_CACHE)/sources/opensubdiv/NOTICE.txt $(1)/licenses/libosd-dev-NOTICE.txt
	@sh lua/packaging/download.sh $(1) $(abspath $(BUILD))/tousle-$(VERSION)-$(2).$(3) $(VERSION) $(2) $(BUILD)/tousle
	@echo "wrote $(BUILD)/tousle-$(VERSION)-$(2).$(3)"
endef

include lua/packaging/posix/linux.mk
include lua/packaging/windows/windows.mk
