# The viewer's native module. `make VIEWER=0` leaves it out, and then needs no OpenGL;
# VIEWER=auto does so if its libraries are missing.

VIEWER ?= 1
VIEWER_PACKAGES = glfw3 epoxy imgui stb

ifeq ($(VIEWER),auto)
override VIEWER := $(shell pkg-config --exists $(VIEWER_PACKAGES) && echo 1 || echo 0)
endif

ifneq ($(VIEWER),0)
VIEWER_OBJECTS := $(patsubst %.cpp,$(BUILD)/%.o,$(call sources,viewer/native/*.cpp))

all: $(BUILD)/lib/tousle/viewer.$(MODULE)

$(BUILD)/lib/tousle/viewer.$(MODULE): $(VIEWER_OBJECTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CXX) $(CFLAGS) $(LDFLAGS) $(MODULE_LDFLAGS) -o $@ $^ $(call libs,$(VIEWER_PACKAGES)) $(VIEWER_LIBS)

$(BUILD)/viewer/native/%.o: viewer/native/%.cpp viewer/native/native.h core/render/look.h
	@pkg-config --exists $(VIEWER_PACKAGES) || { echo "The viewer needs libglfw3-dev, \
	libepoxy-dev, libimgui-dev and libstb-dev. Install them, or run 'make VIEWER=0'."; exit 1; }
	@mkdir -p $(@D)
	@echo "c++  $<"
	@$(CXX) -std=c++17 -fPIC -fvisibility=hidden -Wall -Wextra -Wshadow -Wno-unused-parameter \
		$(if $(WERROR),-Werror) \
		$(patsubst -I%,-isystem %,$(call cflags,$(VIEWER_PACKAGES) $(LUA))) \
		$(CFLAGS) -c $< -o $@

.PHONY: thumbnails
thumbnails: ## cut the styles' thumbnails from the pictures in docs/gallery; needs ImageMagick
	@mkdir -p scripts/styles/thumbnails
	@for style in $(basename $(notdir $(wildcard scripts/styles/*.lua))); do \
		case $$style in braid|bun|french_braid|half_up|ponytail) side=East ;; *) side=West ;; esac; \
		convert docs/gallery/$$style.jpg -gravity $$side -crop 400x400+0+0 +repage -resize 208x208 \
			-quality 82 -strip scripts/styles/thumbnails/$$style.jpg || exit 1; \
	done

.PHONY: test-viewer
test-viewer: all ## drive the viewer's window; needs xvfb and xdotool
	TOUSLE_BUILD=$(abspath $(BUILD)) xvfb-run -a -s '-screen 0 1280x720x24 -nolisten tcp -noreset' \
		$(LUA) $(BUSTED) tests/viewer
endif
