.PHONY: test-dynamics test-dense test-guides

test-dynamics: test-dense test-guides ## both of the next two

test-dense: all $(BUILD)/dynamics/measure ## measure and draw delivered hair in 36 shots; ONLY=pattern HAIRS=count
	$(BUILD)/tousle tests/dynamics/dense.lua "only=$$ONLY" "hairs=$${HAIRS:-20000}" \
		out=$(BUILD)/dynamics measure=$(BUILD)/dynamics/measure

test-guides: all ## run four styles under three presets through ten motions; ONLY=pattern GUIDES=count
	$(BUILD)/tousle tests/dynamics/matrix.lua "only=$$ONLY" "guides=$${GUIDES:-0}"

$(BUILD)/dynamics/measure: tests/dynamics/measure.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -Wall -Wextra -Wno-missing-field-initializers -fno-math-errno $(CFLAGS) -o $@ $< -lm
