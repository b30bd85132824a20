local core = require "tousle.native"
local op = require "tousle.op"
local util = require "tousle.util"

local PARTINGS = { left = 22, center = 0, right = -22 }
local NAMED = op.choice("parting", { "left", "center", "right", "none" }, {})
local ANGLE = op.angle("parting", { min = -60, max = 60 })

local parting = op.type("choice or number", function(_, value, path, place)
  if type(value) == "string" and value:lower() == "centre" then return 0 end
  if type(value) == "number" then return op.check_one(ANGLE, value, path, place) end
  return PARTINGS[op.check_one(NAMED, value, path, place)] or false
end)

return op.define {
  name = "comb",
  doc = "Lay each strand along the scalp: away from a parting and the crown, or in one direction.",
  input = "hair",
  options = {
    parting("parting", {
      default = "none",
      optional = true,
      doc = 'The character\'s "left", "center" or "right", "none", or degrees towards their left.',
    }),
    op.vector("direction", { unit_length = true, doc = "Comb all hair this way instead." }),
    op.angle(
      "angle",
      { default = 25, min = -90, max = 180, field = true, doc = "Above the scalp." }
    ),
    op.angle(
      "bend",
      { default = 0, field = true, doc = "Back towards the scalp, from root to tip." }
    ),
    op.angle(
      "sweep",
      { default = 23, field = "strand", doc = "Backwards, for hair near the forehead." }
    ),
    op.angle("turn", { default = 0, field = true, doc = "About the scalp's normal." }),
    op.angle(
      "crown",
      { default = 42, min = 0, max = 90, doc = "How far behind the top the crown is." }
    ),
    op.length(
      "roughness",
      { default = 0.0016, min = 0, max = 1, doc = "How far the parting wanders." }
    ),
    op.mask,
  },
  evaluate = function(hair, options)
    return core.comb(hair, util.merge(options, { parted = options.parting and true }))
  end,
}
