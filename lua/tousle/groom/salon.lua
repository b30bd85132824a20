-- What the stock styles know of real hair, which a style's `build` finds on its `head`.

local field = require "tousle.field"
local math = require "tousle.math"
local places = require "tousle.groom.places"
local util = require "tousle.util"

local salon = {}

local PER_SECTION = 1e5 -- more than any number of `field.section`

---Adds to a head's landmarks the fields that styles are written with.
---@param head table
---@param scalp tousle.Value
function salon.equip(head, scalp)
  local toward = field.plane { point = head.center, normal = { 0, 0.8, -0.6 } } / head.radius
  head.crown = toward:ramp { { 0.85, 0 }, { 0.97, 1 } }
  head.across, head.height, head.forward =
    places.axis(head, { 1, 0, 0 }), places.axis(head, { 0, 1, 0 }), places.axis(head, { 0, 0, 1 })
  head.zone = setmetatable({}, {
    __index = function(_, name)
      return scalp:zone(name)
    end,
  })
  -- Nearly flat at the temples and the nape, low at the hairline, and steepest on top.
  head.exit = head.height:ramp { { -0.4, 14 }, { 0.3, 20 }, { 0.85, 34 } }
    * (0.5 + 0.5 * field.attribute("scalp", { default = 1 }))
  local function near_parting(degrees)
    local drawn = scalp:drawn "parting"
    if drawn then
      return (field.distance(drawn) / head.radius):ramp { { 0.03, 1 }, { 0.3, 0 }, ease = true }
    end
    local roll, back = math.rad(degrees or 0), math.rad(42)
    local function place(angle, y, z)
      return { y * math.sin(angle), y * math.cos(angle), z }
    end
    local a, b = place(0.45 * roll, math.cos(back), -math.sin(back)), place(roll, 0.8, 0.6)
    local side = { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
    local aside = field.plane { point = head.center, normal = side } / head.radius
    local ahead = field.plane { point = head.center, normal = { 0, 0.67, 0.74 } } / head.radius
    local beyond = degrees and ahead:min(0) or ahead
    return ((aside * aside + beyond * beyond) ^ 0.5):ramp { { 0.03, 1 }, { 0.3, 0 }, ease = true }
      * head.height:above(0)
  end
  head.loose = field.noise({ size = head.cm(1.2), min = 0, max = 1.3 }):clamp(0.42, 1)
  function head.parted(degrees, more)
    return util.merge({
      parting = degrees,
      angle = head.exit + 6 * head.crown,
      sweep = 16
        - 24 * head.forward:ramp { { 0.2, 0 }, { 0.7, 1 } }
        + 40 * head.crown
        + field.noise { size = head.cm(1.6), min = -22, max = 22 },
      turn = field.noise { size = head.cm(1.1), min = -20, max = 20 },
      roughness = head.mm(3.4),
      whorl = -70,
      whorl_size = 0.3,
    }, more)
  end
  function head.cover(degrees)
    return field.random(0.75, 1.25)
      * (1 + 0.7 * near_parting(degrees) * field.along { { 0.05, 1 }, { 0.2, 0 } })
  end
  function head.ends(share)
    local regrown = field.random():below(0.1)
    return 1 - share * field.random() ^ 3 - regrown * field.random(0, 0.9 - share)
  end
  function head.halves(curve)
    local astray = field.noise { size = head.cm(0.9), min = -7, max = 7, seed = 3 }
      + field.random(-2, 2, { seed = 4 })
    local side = field.aside(curve)
    return 1 + side:above(head.mm(astray))
  end
  function head.sectioned(regions)
    local drawn = scalp._node.layout.drawing
    for _, line in ipairs(drawn and drawn.lines.section or {}) do
      regions = regions + PER_SECTION * field.aside(line.curve):above(0)
    end
    return regions
  end
  function head.with(features)
    local layout = scalp._node.layout
    local options = util.merge(layout.head and layout.head.options or {}, layout.outline)
    options.hairline, options.features = options.hairline or "round", features
    local made = scalp._node.body.value:scalp(options)
    return layout.drawing and made:draw { strokes = layout.drawing.strokes } or made
  end
end

return salon
