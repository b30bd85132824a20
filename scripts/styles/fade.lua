local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "fade",
  doc = "A textured crop, faded to the skin at the back and sides.",
  named = true,
  melanin = 0.86,
  options = {
    op.length("length", { default = 0.038, min = 0.005, doc = "The length of the hair on top." }),
    op.choice(
      "height",
      { "low", "mid", "high" },
      { default = "mid", doc = "Where the fade starts." }
    ),
    op.length("beard", {
      default = 0,
      min = 0,
      doc = "Length of a beard, which the sideburns blend into; 0 for none.",
    }),
  },
  build = function(scalp, o, head)
    local cm, mm, top = head.cm, head.mm, head.zone.top
    local edge, stubble = field.attribute "scalp", mm(1.3)
    if o.beard > 0 then scalp = head.with { "beard", "moustache" } end
    -- The beard grows from the stubble of the sideburns to its full length at the chin.
    local face = (head.forward - head.ear_front + 0.15):above(0)
      * head.height:below(head.ear_top - 0.1)
    local beard = face * (o.beard > 0 and 1 or 0)
    local fullness = head.height:ramp {
      { math.min(head.chin, head.ear_bottom), 1 },
      { math.min(head.mouth, head.ear_bottom), 0.55 },
      { head.ear_bottom, 0.25 },
      { head.ear_top - 0.1, 0.02 },
    }
    local function clippers(hair, name)
      return hair:fade {
        name = name,
        height = o.height,
        shortest = stubble,
        longest = mm(12),
        width = cm(6.5),
        mask = 1 - beard,
      }
    end
    local length = (0.45 + 0.55 * top) * o.length * (1 - beard)
      + beard * (stubble + fullness * o.beard)
    local guides = scalp:guides { count = 1200, points = 8, length = length, seed = o.seed }:comb {
      angle = head.exit + top * field.noise { size = cm(1.2), min = -5, max = 25 } + 18 * beard,
      bend = 22 + 22 * top,
      sweep = -15,
      turn = top * field.noise { size = cm(1.5), min = -45, max = 45 },
      flow = { 0, -beard, 0.3 * beard },
      whorl = -70,
      whorl_size = 0.35,
    }
    local long = field.length() / o.length
    local hair = clippers(guides:grow { count = o.count, points = 8, seed = o.seed }, "fade")
      :length { name = "ends", scale = field.random(0.65, 1.1) * (0.55 + 0.45 * edge) }
      :clump {
        name = "locks",
        size = mm(3 + 6 * top),
        amount = field.along { 0, 0.7 } * top * field.random(0.4, 1),
      }
      :scraggle {
        name = "lock_wander",
        amount = mm(field.along { 0, 6 }) * long,
        size = cm(3),
        per = "clump",
      }
      :scraggle {
        name = "frizz",
        amount = field.along() * field.length() * (0.08 + 0.25 * beard),
        size = cm(1.2),
        per = "strand",
      }
      :width { root = mm(0.095), tip = mm(0.06), scale = (0.6 + 0.4 * edge) * (1 + 0.3 * beard) }
    return clippers(guides, "fade_guides"), hair
  end,
}
