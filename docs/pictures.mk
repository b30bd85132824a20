.PHONY: pictures

pictures: all ## draw the tubes, rigs and cards in docs/images; needs ImageMagick
	@mkdir -p $(BUILD)/pictures $(BUILD)/cards
	$(BUILD)/tousle docs/direction.lua out=$(BUILD)/pictures
	mogrify -path docs/images -format jpg -quality 85 -strip $(BUILD)/pictures/*.png
	$(BUILD)/tousle docs/cards.lua out=$(BUILD)/cards
	montage $(BUILD)/cards/*.png -tile 4x -geometry +0+0 -quality 84 -strip docs/images/cards.jpg
