local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local transfer = require "tousle.groom.transfer"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local carry = op.define {
  name = "carry",
  doc = "Hair at rest, carried through a warp.",
  input = { "hair", "warp" },
  hidden = true,
  prepare = function(node)
    local scalp = node.inputs[2].inputs[2]
    node.scalp, node.body, node.animated, node.posed = scalp.scalp, scalp.body, false, false
  end,
  evaluate = core.transfer,
}

local body = op.type("mesh or scalp", function(_, value, path, place)
  local kind = values.is_value(value) and value._node.type
  if kind ~= "mesh" and kind ~= "scalp" then
    errors.raise(place, "'%s' must be a mesh or a scalp, not %s", path, errors.describe(value))
  end
  return transfer.scalp_of(value)
end)

return op.define {
  name = "transfer",
  doc = "Fit a whole groom to a changed or different mesh or scalp, and bind it there.",
  input = { "hair", "any" },
  options = {
    body("from", { doc = "The mesh or scalp that the hair fits now. Give it for imported hair." }),
    util.unpack(transfer.options),
  },
  expand = function(hair, onto, options)
    if options.from then hair = hair:bind(options.from) end
    local from = hair._node.scalp
    if not from then
      errors.raise(op.place(), "this hair has no scalp; pass from = the mesh that it fits")
    end
    local to = transfer.scalp_of(onto, from)
    return carry.call(hair, transfer.warp(from.value, to, options))
  end,
  example = function(fixtures)
    return { fixtures.hair, fixtures.mesh:move { translate = { 0.5, 0, 0 } } }
  end,
}
