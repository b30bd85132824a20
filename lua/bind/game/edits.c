// Hand edits of cards.
#include "bind/bind.h"

KERNEL(cards_drag, tsl_drag_options, "cards", tsl_cards_drag(context, in[0], options, out),
       INPUT("cards"), REQUIRED(NUMBERS, drags), DATA(rest, "cards"))
KERNEL(cards_retier, tsl_retier_options, "cards", tsl_cards_retier(context, in[0], options, out),
       INPUT("cards"), REQUIRED(STRING, layer), REQUIRED(U32, tier))

EXPORTS(EXPORT(cards_drag), EXPORT(cards_retier))
