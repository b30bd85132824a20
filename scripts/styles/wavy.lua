local tousle = require "tousle"
local op = tousle.op

return tousle.style {
  name = "wavy",
  doc = "Long hair in loose waves.",
  melanin = 0.5,
  options = {
    op.length(
      "length",
      { default = 0.34, min = 0.05, doc = "Of the hair from the top of the head." }
    ),
    op.parting("center"),
    op.length("wave", { default = 0.013, min = 0, doc = "How far the lengths swing." }),
  },
  build = function(scalp, o)
    local groom = tousle.styles.long(scalp, o)
    return groom.guides, groom.hair
  end,
}
