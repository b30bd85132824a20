-- `pose`: rigged hair. A character's joint already includes the motion of its parents. A joint that
-- is keyed in a script is relative to the joints before it in the chain.

local choice = require "tousle.motion.choice"
local core = require "tousle.native"
local errors = require "tousle.errors"
local fix = require "tousle.motion.fix"
local op = require "tousle.graph.op"
local util = require "tousle.util"

local ZERO = { 0, 0, 0 }

local JOINT = op.group("joint", {
  op.vector(
    "pivot",
    { unit = "m", doc = "Where it is at rest. A first joint without one carries the hair whole." }
  ),
  op.vector("rotate", {
    default = ZERO,
    unit = "degrees",
    min = -1e7,
    max = 1e7,
    animated = true,
    doc = "Angles about the fixed X, Y and Z axes, applied in that order.",
  }),
  op.vector("translate", { default = ZERO, unit = "m", animated = true, doc = "Its shift." }),
  op.vector("position", { unit = "m", animated = true, doc = "Marks a joint from `mesh:joint`." }),
}, {})

local joint = op.type("joint", function(_, value, path, place)
  if type(value) == "string" then return value end
  local checked = op.check_one(JOINT, value, path, place)
  checked.absolute, checked.position = checked.position and 1 or 0, nil
  return checked
end)

local SOFTNESS = op.length(
  "softness",
  { default = 0.08, min = 0, doc = "The length of hair over which each joint bends." }
)

local checked = op.type("table", function(_, value)
  return value
end)

local pose = fix.define {
  name = "pose",
  doc = "Bends hair at joints.",
  input = "hair",
  hidden = true,
  options = { checked("joints", {}), SOFTNESS, op.mask },
  prepare = function(node)
    local first = node.options.joints[1]
    node.options.attached = node.inputs[1].posed
    node.options.carries = first.absolute == 1 or not first.pivot
    node.posed = node.posed or node.options.carries
  end,
  evaluate = function(hair, options)
    local numbers = {}
    for _, link in ipairs(options.joints) do
      for _, number in
        ipairs(assert(choice.flat { link.translate, link.pivot or ZERO, link.rotate }))
      do
        numbers[#numbers + 1] = number
      end
      numbers[#numbers + 1] = link.absolute
    end
    options.joints = numbers
    return core.pose_by_joints(hair, options)
  end,
}

return op.define {
  name = "pose",
  doc = "Bend hair with a chain of animated joints, from a character or keyed in the script.",
  input = "hair",
  options = {
    op.list("joints", joint("joint", {}), {
      required = true,
      doc = "The chain, from root to tip. A joint is a name in the hair's body, a result of "
        .. "`mesh:joint`, or `{ pivot, rotate, translate }`.",
    }),
    SOFTNESS,
    op.mask,
  },
  expand = function(hair, options)
    local place, body = op.place(), hair._node.body
    if #options.joints == 0 then errors.raise(place, "'joints' needs at least one joint") end
    options.joints = util.map(options.joints, function(link, index)
      if type(link) == "string" then
        if not body then
          errors.raise(place, "joint '%s' needs a body; attach the hair first", link)
        end
        return op.check_one(joint("joint", {}), body.value:joint(link), link, place)
      elseif index > 1 and not link.pivot then
        errors.raise(place, "'joints[%d]' needs a 'pivot'; only the first may go without", index)
      end
      return link
    end)
    return pose.call(hair, options)
  end,
  example = function(fixtures)
    return { fixtures.moving, joints = { { pivot = { 0, 0.15, -0.1 }, rotate = { 20, 0, 0 } } } }
  end,
}
