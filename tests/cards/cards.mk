.PHONY: test-cards

CARD_SCORE = $(BUILD)/card-score

test-cards: all $(CARD_SCORE)/ssim $(CARD_SCORE)/kept/stamp ## score cards against their strands; HEADS=names STYLES=names VIEWS=close
	$(BUILD)/tousle tests/cards/score.lua out=$(CARD_SCORE) ssim=$(CARD_SCORE)/ssim \
		$(if $(HEADS),"heads=$(HEADS)") $(if $(VIEWS),"views=$(VIEWS)") \
		$(if $(STYLES),"styles=$(STYLES)",$(if $(VIEWS),,least=0.65))

# The pictures of strands and of bald heads last until the way in which those are drawn changes.
$(CARD_SCORE)/kept/stamp: $(filter-out core/render/card%,$(wildcard core/render/*))
	@mkdir -p $(@D)
	@cat $^ | cksum | cmp -s - $@ || { rm -f $(@D)/*.png; cat $^ | cksum > $@; }

$(CARD_SCORE)/ssim: tests/cards/ssim.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -Wall -Wextra $(CFLAGS) -o $@ $< $(shell pkg-config --cflags --libs libpng) -lm
