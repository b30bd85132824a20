-- Long, layered hair with a parting, falling past the shoulders.

local tousle = require "tousle"
local cm, mm, field = tousle.cm, tousle.mm, tousle.field

return function(scalp, o)
  o = o or {}
  local guides = scalp
    :guides { count = 1000, points = 32, length = cm(36) }
    :comb { parting = "left" }
    :drape { volume = field.noise { size = cm(2), min = mm(12), max = mm(17) } }
  local hair = guides
    :grow { count = 100000, points = 40 }
    :clump { size = mm(4), amount = field.along { 0.3, 0.9 } }
    :scraggle { amount = mm(1.2), size = cm(4), per = "clump" }
    :clump {
      size = mm(16),
      amount = field.along { 0.2, 0.62 } * field.random(0.55, 1.2, { per = "clump" }),
    }
    :scraggle { amount = mm(3), size = cm(6), per = "clump" }
    :length { scale = (1 - 0.3 * field.random() ^ 3) * field.random(0.92, 1, { per = "clump" }) }
    :scraggle { amount = mm(0.25), size = cm(2), per = "strand" }
    :strays {}
    :flyaways {}
    :width { root = mm(0.08), tip = mm(0.025), taper = 0.25 }
    :color { melanin = 0.65 }
    :push_out {}
  return { guides = guides, hair = hair }
end
