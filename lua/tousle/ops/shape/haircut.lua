-- A hairdresser's verbs, which work from the head's landmarks: `cut_layers`, `fringe`, `fade` and
-- `lift`.

local field = require "tousle.field"
local math = require "tousle.math"
local op = require "tousle.graph.op"
local places = require "tousle.groom.places"
local terms = require "tousle.field.terms"

local UP, FORWARD, LEFT = { 0, 1, 0 }, { 0, 0, 1 }, { 1, 0, 0 }

local MASK =
  op.number("mask", { default = 1, min = 0, max = 1, field = "strand", doc = op.mask.doc })

---Stops for a ramp that stands for a function.
---@param f fun(x: number): number
---@param low number
---@param high number
---@return number[][]
local function tabulated(f, low, high)
  local stops = {}
  for index = 0, 24 do
    local x = low + (high - low) * index / 24
    stops[index + 1] = { x, f(x) }
  end
  return stops
end

local COSINE = tabulated(function(degrees)
  return math.cos(math.rad(degrees))
end, 0, 180)

op.define {
  name = "cut_layers",
  doc = "Cut layers, as if each section were lifted by an angle and cut to the length of the hair on top. It only shortens.",
  input = "hair",
  options = {
    op.length("length", {
      default = 0.25,
      min = 0,
      field = "strand",
      doc = "The length of the hair on top of the head.",
    }),
    op.angle("elevation", {
      default = 90,
      min = 0,
      max = 180,
      field = "strand",
      doc = "0 hangs to one line, 45 is graduated, 90 is one length all over, and 180 leaves the lowest hair longest.",
    }),
    op.number("texture", {
      default = 0,
      min = 0,
      max = 1,
      field = "strand",
      doc = "Point cutting: the most of its length that a strand loses at random.",
    }),
    MASK,
    op.seed,
  },
  expand = function(hair, options)
    local head = places.head_of(hair)
    local x, y, z = places.axis(head, LEFT), places.axis(head, UP), places.axis(head, FORWARD)
    -- How far hair from the top has gone when it passes the root: over the skull, then straight down.
    local over = ((x * x + z * z) + (1 - y:max(0)) ^ 2) ^ 0.5
    local passed = over:ramp(tabulated(function(chord)
      return 2 * math.asin(chord / 2)
    end, 0, 1.6)) - y:min(0)
    local length = options.length
      - terms.from(options.elevation):ramp(COSINE) * passed * head.radius
    length = length * (1 - options.texture * field.random(0, 1, { seed = options.seed }) ^ 2)
    return hair:length {
      to = length:max(0.05 * head.radius):min(field.length()),
      mask = options.mask,
    }
  end,
}

-- For each fringe, against the distance from its middle in cranium radii: degrees by which it is
-- swept aside, and how far below its middle it ends. `ragged` is the share of length lost at random.
local FRINGES = {
  blunt = {
    swept = { { 0, 0 }, { 0.6, 14 } },
    drop = { { 0.45, 0 }, { 0.7, 0.12 } },
    ragged = 0.04,
  },
  arched = {
    swept = { { 0, 0 }, { 0.6, 20 } },
    drop = { { 0, 0 }, { 0.25, 0.04 }, { 0.5, 0.2 }, { 0.7, 0.5 } },
    ragged = 0.05,
  },
  wispy = { swept = { { 0, 0 }, { 0.6, 20 } }, drop = { { 0.2, 0 }, { 0.7, 0.25 } }, ragged = 0.4 },
  curtain = {
    swept = { { 0, 20 }, { 0.6, 36 } },
    drop = { { 0.1, -0.12 }, { 0.45, 0 }, { 0.65, 0.2 }, { 0.85, 0.55 } },
    ragged = 0.15,
    parted = true,
  },
  side = {
    swept = { { 0, 38 }, { 1, 30 } },
    drop = { { 0, -0.3 }, { 0.6, -0.03 }, { 1.2, 0.5 } },
    ragged = 0.15,
    parted = true,
    middle = 0.38,
  },
}

op.define {
  name = "fringe",
  doc = "Comb the front hair over the forehead, and cut it to a shape. Use it on guides that are long enough, after `drape`.",
  input = "hair",
  options = {
    op.choice(
      "shape",
      { "blunt", "arched", "wispy", "curtain", "side" },
      { default = "blunt", doc = "A side fringe sweeps from the character's left to their right." }
    ),
    op.length("length", { default = 0, doc = "How far below the brows it ends." }),
    op.length(
      "volume",
      { default = 0.007, min = 0, field = true, doc = "How far it stands off the forehead." }
    ),
    op.number("mask", {
      min = 0,
      max = 1,
      field = "strand",
      doc = "Chooses its hair where it is a half or more; the zone `fringe` if absent.",
    }),
    op.seed,
  },
  expand = function(hair, options)
    local head, shape = places.head_of(hair), FRINGES[options.shape]
    local mask = terms.from(options.mask or places.zone(head, "fringe", 0.01)):above(0.499)
    local x = places.axis(head, LEFT) - (shape.middle or 0)
    local side = 1 - 2 * x:below(0)
    local across = places.axis(head, LEFT, "point") - (shape.middle or 0)
    local hem = head.brow
      + 0.055
      - options.length / head.radius
      - across:max(-across):ramp(shape.drop)
    return hair
      :comb({
        direction = places.turned(head, { 0, -0.5, 1 }),
        angle = 20,
        turn = side * (x * side):ramp(shape.swept),
        mask = mask,
      })
      :drape({
        volume = options.volume,
        hold = head.radius * (shape.parted and 0.65 or 0.5),
        face = shape.parted and 0.25 or 0,
        front = false,
        mask = mask,
      })
      :cut({ where = hem - places.axis(head, UP, "point"), mask = mask })
      :length({
        scale = 1 - shape.ragged * field.random(0, 1, { seed = options.seed }),
        mask = mask,
      })
      :roll { angle = 25, length = head.radius / 2, mask = mask }
  end,
}

local FADES = { low = 0.12, mid = 0.38, high = 0.6 }

op.define {
  name = "fade",
  doc = "Clipper the back and sides, from the hair's own length down to stubble.",
  input = "hair",
  options = {
    op.choice("height", { "low", "mid", "high" }, { default = "mid", doc = "Where it starts." }),
    op.length("shortest", { default = 6e-4, min = 1e-5, doc = "The length of the stubble." }),
    op.length(
      "longest",
      { default = 0.012, min = 1e-5, doc = "The length of the clippered hair, at its top." }
    ),
    op.length("width", { default = 0.05, min = 1e-3, doc = "Over which it runs between the two." }),
    MASK,
  },
  expand = function(hair, options)
    local head = places.head_of(hair)
    -- The line drops behind the ear, as the skull does.
    local above = (places.axis(head, UP) - 0.28 * places.axis(head, FORWARD):min(0))
      - FADES[options.height]
    local share = (1 + above * head.radius / options.width):clamp(0, 1)
    local guard = options.shortest * (options.longest / options.shortest) ^ share
    local blend = above:ramp { { 0, 0 }, { 0.25, 1 }, ease = true }
    local length = guard + (field.length() - guard) * blend
    return hair:length { to = length:min(field.length()), mask = options.mask }
  end,
}

return op.define {
  name = "lift",
  doc = "Lift the hair at its roots, as a blow-dry does, and let the lengths settle back. Keeps length.",
  input = "hair",
  options = {
    op.angle(
      "angle",
      { default = 25, min = -90, max = 90, field = "strand", doc = "The angle at the root." }
    ),
    op.length(
      "length",
      { default = 0.04, min = 1e-6, field = "strand", doc = "The length of the part that rises." }
    ),
    op.mask,
  },
  expand = function(hair, options)
    local rise = (field.arc() / options.length):ramp { { 0, 1 }, { 1, 0 }, { 2, -0.2 }, { 4, 0 } }
    return hair:loft { angle = rise * options.angle, mask = options.mask }
  end,
}
