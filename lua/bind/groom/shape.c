// The shaping operators and brushes.
#include "bind/bind.h"

SHAPER(comb, OPTION(BOOL, parted), OPTION(FLOAT, parting), OPTION(FLOAT, crown),
       OPTION(FLOAT, roughness), OPTION(FLOATS, direction), OPTION(FLOAT, whorl),
       OPTION(FLOAT, whorl_size), OPTION(FLOAT, whorl_side), TYPED(DATA_LIST, flow, "field"),
       FIELD(angle), FIELD(sweep), FIELD(turn), FIELD(bend), FIELD(mask))
SHAPER(drape, REQUIRED_DATA(over, "mesh"), FIELD(volume), FIELD(hold), FIELD(face),
       OPTIONAL_FIELD(front), FIELD(mask))
SHAPER(length, OPTIONAL_FIELD(to), FIELD(scale), FIELD(add), FIELD(mask))
SHAPER(scraggle, FIELD(amount), FIELD(size), FIELD(lift), FIELD(mask), REQUIRED(INT, octaves),
       TYPED(CHOICE, per, "place strand clump"), OPTION(U32, seed))
SHAPER(loft, FIELD(angle), FIELD(mask))
SHAPER(clump, FIELD(size), OPTION(STRING, by), FIELD(amount), FIELD(mask), OPTION(U32, seed))
SHAPER(curl, FIELD(radius), FIELD(pitch), OPTIONAL_FIELD(phase), FIELD(flatten), FIELD(tilt),
       FIELD(reversal), FIELD(mask), OPTION(U32, seed))
SHAPER(push_out, REQUIRED_DATA(collider, "collider"), FIELD(margin), FIELD(mask))
SHAPER(cut, FIELD(where), DATA(shape, "mesh"), FIELD(least), FIELD(mask))
SHAPER(gather, REQUIRED_DATA(body, "mesh"), OPTION(FLOATS, toward), OPTION(DOUBLES, at),
       REQUIRED(FLOAT, radius), OPTION(FLOAT, hold), FIELD(spread), FIELD(volume),
       OPTIONAL_FIELD(tail), OPTION(STRING, by), TYPED(DATA_LIST, flow, "field"), FIELD(mask))
SHAPER(feed_in, REQUIRED_DATA(along, "hair"), REQUIRED_DATA(body, "mesh"), REQUIRED(FLOAT, radius),
       REQUIRED(FLOAT, pitch), OPTION(FLOAT, tail), OPTION(BOOL, over), FIELD(length),
       FIELD(volume), OPTION(U32, seed))
SHAPER(tuck, REQUIRED_DATA(under, "mesh"), REQUIRED_DATA(body, "mesh"), FIELD(margin), FIELD(mask))
SHAPER(plait, TYPED(CHOICE, kind, "twist braid bun"), OPTION(STRING, by), OPTION(INT, plies),
       OPTION(FLOAT, turns), OPTION(FLOAT, start), FIELD(radius), FIELD(pitch), FIELD(mask))
SHAPER(smooth, FIELD(size), FIELD(mask))
SHAPER(straighten, FIELD(amount), FIELD(mask))
SHAPER(roll, FIELD(angle), FIELD(length), FIELD(mask))
SHAPER(rotate, OPTION(FLOATS, axis), FIELD(angle), FIELD(mask))
SHAPER(displace, OPTION(FLOATS, direction), FIELD(amount), FIELD(mask), OPTION(BOOL, keep_length))
SHAPER(restore_length, REQUIRED_DATA(from, "hair"), FIELD(mask))
SHAPER(relax, FIELD(amount), FIELD(mask))
SHAPER(brush, REQUIRED(NUMBERS, strokes), DATA(so_far, "hair"), DATA(target, "hair"), FIELD(mask))
SHAPER(edit, REQUIRED(NUMBERS, edits), OPTION(BOOL, keep_length))
ON_HAIR(confine, "hair", REQUIRED_DATA(collider, "collider"), OPTION(BOOL, inside), FIELD(margin),
        FIELD(mask))

EXPORTS(EXPORT(comb), EXPORT(drape), EXPORT(length), EXPORT(scraggle), EXPORT(loft), EXPORT(clump),
        EXPORT(curl), EXPORT(push_out), EXPORT(cut), EXPORT(gather), EXPORT(plait), EXPORT(smooth),
        EXPORT(straighten), EXPORT(roll), EXPORT(rotate), EXPORT(displace), EXPORT(restore_length),
        EXPORT(relax), EXPORT(brush), EXPORT(edit), EXPORT(confine), EXPORT(feed_in), EXPORT(tuck))
