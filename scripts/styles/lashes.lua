local tousle = require "tousle"
local field, op = tousle.field, tousle.op

return tousle.style {
  name = "lashes",
  doc = "The upper eyelashes, curling up and fanning outward.",
  named = true,
  features = { "eyebrows" },
  count = 260,
  melanin = 0.92,
  options = {
    op.length("length", { default = 0.01, min = 5e-4, doc = "The length of the longest lashes." }),
    op.angle("curl", { default = 85, doc = "How far a lash turns up." }),
  },
  build = function(scalp, o, head)
    local mm, lids = head.mm, scalp:lash_lines {}
    local along, side = field.along_curve(lids), 1 - 2 * head.across:below(0)
    local length = along:ramp { { 0, 0.35 }, { 0.6, 1 }, { 1, 0.8 }, ease = true } * o.length
    local guides =
      lids:grow_along { name = "guides", count = 120, points = 6, length = length, width = 0 }
    local hair = lids:grow_along {
      name = "grow",
      count = o.count,
      points = 8,
      length = length * field.random(0.6, 1.05),
      width = mm(0.9),
      seed = o.seed,
    }
    -- Whichever way the lid faces, lashes leave it forward and a little down, and then turn up.
    local function shaped(lashes)
      return lashes
        :displace { name = "forward", direction = { 0, 0, 1 }, amount = 30 * field.arc() }
        :rotate {
          name = "curl",
          axis = { -1, 0, 0 },
          angle = field.along { 0, 1 } * o.curl * field.random(0.8, 1.15) - 18,
        }
        :rotate { name = "fan", axis = { 0, 1, 0 }, angle = side * along:ramp { -12, 8, 42 } }
    end
    hair = shaped(hair)
      :clump {
        name = "tufts",
        size = mm(1.8),
        amount = field.along { 0, 0.65 } * field.random(0.3, 1),
      }
      :scraggle { name = "frizz", amount = mm(field.along { 0, 0.7 }), size = mm(8), per = "strand" }
      :width { root = mm(0.13), tip = mm(0.015), taper = 0.75 }
    return shaped(guides), hair
  end,
}
