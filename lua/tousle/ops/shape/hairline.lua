-- `baby_hairs` and `wisps`: what escapes a style at the hairline.

local field = require "tousle.field"
local op = require "tousle.graph.op"
local places = require "tousle.groom.places"

op.define {
  name = "baby_hairs",
  doc = "Break up a hairline: fine, short hairs curl over the skin in tufts, and the edge of the long hair wanders. They join the layer `baby_hairs`, which `cards` draws on the cap alone. Use it after `width`.",
  input = "hair",
  options = {
    op.number("fraction", {
      default = 0.6,
      min = 0,
      max = 1,
      field = "strand",
      doc = "The share of edge hairs that are baby hairs.",
    }),
    op.length(
      "length",
      { default = 0.022, min = 1e-5, field = "strand", doc = "The longest of them." }
    ),
    op.number("ragged", {
      default = 1,
      min = 0,
      max = 1,
      doc = "How much of the scalp's soft edge is down, where the hairline draws back.",
    }),
    op.angle("curl", { default = 110, field = "strand", doc = "The most that one turns." }),
    op.seed,
  },
  expand = function(hair, options)
    local seed, inside = options.seed % 2 ^ 31, field.attribute("scalp", { default = 1 })
    local function noise(size, salt)
      return field.noise { size = size, min = -1, max = 1, seed = seed + salt }
    end
    local own = field.random(0, 1, { seed = seed + 21 })
    local bay = (0.55 + 1.2 * noise(0.022, 22) + 0.9 * noise(0.005, 23)):clamp(0, 0.99)
    local down = inside:below(bay * options.ragged)
    local tuft = (1 + 2.5 * noise(0.009, 24)):max(0)
    local curled = own:below((1 - inside) * tuft * options.fraction)
    local mask = curled:max(down)
    local length = field.random(0.3, 1, { seed = seed + 25 }) * (0.35 + 0.65 * curled)
    local swing = 1.6 * noise(0.014, 26) + field.random(-0.35, 0.35, { seed = seed + 27 })
    return hair
      :length({ to = (length * options.length):min(field.length()), mask = mask })
      :comb({
        direction = { 0, -1, -0.25 },
        angle = field.random(8, 32, { seed = seed + 28 }),
        bend = 35,
        turn = swing * field.along { 0.7, 1.5 } * options.curl,
        mask = mask,
      })
      :layer({ layer = "baby_hairs", mask = mask })
      :width { root = field.attribute("width", { default = 8e-5 }) * (1 - 0.4 * mask) }
  end,
}

return op.define {
  name = "wisps",
  doc = "Let a few locks at the temples and the nape fall out of tied hair.",
  input = "hair",
  options = {
    op.number("fraction", {
      default = 0.55,
      min = 0,
      max = 1,
      field = "strand",
      doc = "How much of the hairline there lets hair go.",
    }),
    op.length("length", { default = 0.11, min = 1e-3, field = "strand", doc = "The longest." }),
    op.length("wave", { default = 0.004, min = 0, field = true, doc = "How far they swing." }),
    op.seed,
  },
  expand = function(hair, options)
    local head, seed = places.head_of(hair), options.seed % 2 ^ 31
    local size = head.radius / 10
    local nape = places.zone(head, "nape", size)
    local where = places.zone(head, "temples", size):max(0.5 * nape)
    local lock = field.noise { size = 0.9 * size, seed = seed + 31 }
    local edge = field.attribute("scalp", { default = 1 }):below(0.995)
    local share = lock:ramp { { 0.5, 0 }, { 0.6, 1 } } * where * edge * options.fraction
    local mask = field.random(0, 1, { seed = seed + 32 }):below(share)
    local length = field.random(0.45, 1, { seed = seed + 33 }) * (1 - 0.55 * nape) * options.length
    return hair
      :length({ to = length, mask = mask })
      :comb({ direction = { 0, -1, 0.1 }, angle = 30, mask = mask })
      :drape({ volume = size * 0.8, hold = 2 * size, face = 0.25, front = false, mask = mask })
      :curl {
        radius = field.along { 0.3, 1.2 }
          * field.random(0.6, 1.3, { seed = seed + 34 })
          * options.wave,
        pitch = 8 * size,
        phase = lock * 900 + field.random(0, 60, { seed = seed + 35 }),
        mask = mask,
      }
  end,
}
