// The numbers that give pictures their look. The viewer's shaders include this file too, so it
// holds nothing but definitions that are both C and GLSL.

// The numbers for hair are fitted by least squares to path-traced pictures of the model of Chiang
// et al. 2016, with both roughnesses at 0.3. Below, `t` is the share that one pass through a hair
// leaves.

// Hair casts a little more shadow than it covers, and passes on this much of what it does not
// absorb.
#define TSL_SHADOW_DENSITY 1.12f
#define TSL_FORWARD_SCATTER 0.74f

// The three lobes: reflected at the surface, passed through, and returned from the far wall.
#define TSL_R_SHIFT 0.07f
#define TSL_R_WIDTH 0.28f
#define TSL_R_GAIN 0.313f
#define TSL_TT_SHIFT 0.035f
#define TSL_TT_WIDTH 0.14f
#define TSL_TT_GAIN 0.47f
#define TSL_TT_FOCUS 2.38f
#define TSL_TRT_SHIFT 0.14f
#define TSL_TRT_WIDTH 0.5f
#define TSL_TRT_GAIN 0.05f

// Light that has come through other hairs keeps the cone of the second lobe, but goes all round it.
#define TSL_SPREAD_GAIN 0.089f

// Light that comes back from the hairs behind, after any number of passes, and from the scalp.
#define TSL_BACK_SCATTER(t, scalp) \
    ((t) * (t) * (0.0095f * (t) * (t) / (1.0f - 0.865f * (t) * (t)) + 0.0225f * (scalp)))
#define TSL_SCALP_COLOR 0.4f, 0.245f, 0.175f

// How much strands and clumps differ in the tilt of their scales, and in their glints.
#define TSL_STRAND_TILT 0.12f
#define TSL_CLUMP_TILT 0.08f
#define TSL_GLINT(random) (0.3f + 2.1f * (random) * (random))

// Skin, for red, green and blue: how far light wraps past the edge of shadow, and how much of it
// glows through hair.
#define TSL_SKIN_WRAPS 0.22f, 0.1f, 0.06f
#define TSL_SKIN_GLOWS 0.42f, 0.27f, 0.17f
#define TSL_SKIN_SHEEN 0.022f

// Cards: how far off one its shadow is read, in metres, and the tilt of the scales that ids span.
#define TSL_CARD_BIAS 0.0015f
#define TSL_CARD_TILT 0.32f

// The layers of hair over a card: this share of those in the shadow map, and this many for each
// factor of e in its occlusion.
#define TSL_CARD_SHADOW 0.85f
#define TSL_CARD_BURIED 0.5f

// The least cosine by which the hair in a slanting card is thickened.
#define TSL_CARD_SLANT 0.25f

// From sRGB, to within 0.002.
#define TSL_LINEAR(s) ((s) * (0.0125f + (s) * (0.6822f + (s)*0.3053f)))

#define TSL_EXPOSURE 1.5f
