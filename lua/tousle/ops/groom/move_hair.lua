-- `move` for hair. A fixed move places the groom itself, and one that varies in time poses it.

local core = require "tousle.native"
local op = require "tousle.graph.op"
local time = require "tousle.graph.time"

local ZERO = { 0, 0, 0 }

local OPTIONS = {
  op.vector(
    "translate",
    { default = ZERO, unit = "m", animated = true, doc = "How far to move the mesh." }
  ),
  op.vector("rotate", {
    default = ZERO,
    unit = "degrees",
    min = -1e7,
    max = 1e7,
    animated = true,
    doc = "Angles about the fixed X, Y and Z axes, applied in that order.",
  }),
  op.number(
    "scale",
    { default = 1, min = 1e-6, max = 1e6, animated = true, doc = "Of its size, widths included." }
  ),
  op.vector(
    "pivot",
    { default = ZERO, unit = "m", animated = true, doc = "The centre of rotation and scale." }
  ),
}

---@param poses boolean
---@return tousle.Operator
local function step(poses)
  return op.define {
    name = poses and "fly" or "place",
    doc = "Hair moved as a whole, and so off its body.",
    input = "hair",
    hidden = true,
    options = OPTIONS,
    poses = poses,
    prepare = function(node)
      node.body, node.scalp = nil, poses and node.scalp or nil
    end,
    evaluate = function(hair, options)
      options.poses = poses
      return core.hair_move(hair, options)
    end,
  }
end

local place, fly = step(false), step(true)

return op.define {
  name = "move",
  doc = "Move hair as a whole: scale and rotate it about a pivot, then translate it. Roots are unbound.",
  input = "hair",
  options = OPTIONS,
  expand = function(hair, options)
    for _, value in pairs(options) do
      if time.varies(value) then return fly.call(hair, options) end
    end
    return place.call(hair, options)
  end,
}
