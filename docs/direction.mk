.PHONY: pictures

pictures: all ## draw the tubes and rigs in docs/images; needs ImageMagick
	@mkdir -p $(BUILD)/pictures
	$(BUILD)/tousle docs/direction.lua out=$(BUILD)/pictures
	mogrify -path docs/images -format jpg -quality 85 -strip $(BUILD)/pictures/*.png
