// The numbers that give pictures their look. The viewer's shaders include this file too, so it
// holds nothing but definitions that are both C and GLSL.

// Hair casts a little more shadow than it covers, and passes on this much of what it does not
// absorb.
#define TSL_SHADOW_DENSITY 1.3f
#define TSL_FORWARD_SCATTER 0.88f

// The three lobes: reflected at the surface, passed through, and returned from the far wall.
#define TSL_R_SHIFT 0.12f
#define TSL_R_WIDTH 0.11f
#define TSL_R_GAIN 0.25f
#define TSL_TT_SHIFT 0.06f
#define TSL_TT_WIDTH 0.09f
#define TSL_TT_GAIN 0.6f
#define TSL_TRT_SHIFT 0.18f
#define TSL_TRT_WIDTH 0.19f
#define TSL_TRT_GAIN 0.05f

// Light scattered many times, from the share `t` that one pass leaves.
#define TSL_DIFFUSE(t) \
    ((0.04f * (t) + 0.25f * ((t) * (t)) + 0.4f * ((t) * (t)) * ((t) * (t))) * 0.23873241f)

// How much strands and clumps differ in the tilt of their scales, and in their glints.
#define TSL_STRAND_TILT 0.12f
#define TSL_CLUMP_TILT 0.08f
#define TSL_GLINT(random) (0.3f + 2.1f * (random) * (random))

// Skin, for red, green and blue: how far light wraps past the edge of shadow, and how much of it
// glows through hair.
#define TSL_SKIN_WRAPS 0.22f, 0.1f, 0.06f
#define TSL_SKIN_GLOWS 0.42f, 0.27f, 0.17f
#define TSL_SKIN_SHEEN 0.022f

// Cards: how far off one its shadow is read, in metres, and the light lost in each layer of hair.
#define TSL_CARD_BIAS 0.0018f
#define TSL_CARD_SHADOW 0.55f

#define TSL_EXPOSURE 1.5f
