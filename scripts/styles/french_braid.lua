local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "french_braid",
  doc = "One plait that takes up the hair from the forehead to the nape, and hangs on.",
  named = true,
  melanin = 0.42,
  options = {
    op.length("length", { default = 0.2, min = 0.02, doc = "How far it hangs below the nape." }),
    op.boolean("dutch", { default = false, doc = "Plaits under, so that the braid stands out." }),
  },
  build = function(scalp, o, head)
    local cm, mm = head.cm, head.mm
    local plait = {
      along = scalp:drawn "flow"
        or scalp:curves { { { "top", up = -18 }, "crown", "back", { "nape", up = 13 } } },
      radius = mm(25),
      pitch = cm(9.5),
      tail = o.length,
      over = not o.dutch,
      volume = field.noise { size = cm(1.5), min = mm(3), max = mm(12) },
    }
    local guides = scalp:guides { count = 900, points = 48, seed = o.seed }:feed_in(plait)
    local left = field.length() - field.arc()
    local loose = left:ramp { { 0, 1 }, { cm(3.5), 0 } }
    local hair = scalp
      :guides { name = "grow", count = o.count, points = 60, seed = o.seed }
      :feed_in(plait)
      :clump {
        name = "tufts",
        size = mm(6),
        amount = field.arc():ramp { { cm(0.5), 0 }, { cm(5), 0.45 }, { cm(12), 0 } },
      }
      :scraggle { name = "tuft_wander", amount = mm(1.8 + 9 * loose), size = cm(4), per = "clump" }
      :scraggle {
        name = "frizz",
        amount = mm(0.3 + 7 * field.random() ^ 40),
        size = cm(2.5),
        per = "strand",
      }
      :wisps { length = cm(12) }
      :width {
        root = mm(0.08),
        tip = mm(0.03),
        taper = 0.08,
        scale = 0.6 + 0.4 * field.attribute "scalp",
      }
      :baby_hairs { length = cm(2.6) }
    return guides,
      hair,
      guides:tie { radius = mm(15), at = field.length() - cm(4.5), by = "region" }
  end,
}
