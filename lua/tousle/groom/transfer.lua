-- The warp from one body to another, which carries hair and whatever else is transferred.

local core = require "tousle.native"
local errors = require "tousle.errors"
local head = require "tousle.groom.head"
local op = require "tousle.graph.op"
local values = require "tousle.graph.values"

local transfer = {}

local BY = op.choice("by", { "closest", "uv" }, {
  doc = "How a root finds its place: 'uv' needs meshes with one layout. If absent: by vertex "
    .. "if the meshes have the same topology, else closest.",
})
local ALIGN = op.choice("align", { "landmarks", "bounds", "none" }, {
  doc = "How to line up the bodies first. If absent: none if they partly coincide, "
    .. "else by vertex for one topology, else landmarks for two heads, else bounds.",
})

---@type tousle.Option[]
transfer.options = { BY, ALIGN }

---Places that answer to each other on any two heads, in the head's frame and radii.
---@param found table
---@return number[]
local function landmark_points(found)
  local points = {}
  local function add(x, y, z)
    for _, side in ipairs(x == 0 and { 0 } or { -1, 1 }) do
      points[#points + 1], points[#points + 2], points[#points + 3] = side * x, y, z
    end
  end
  local width, ear = found.width, (found.ear_front + found.ear_back) / 2
  add(0, 1, 0)
  add(0, 0.2, -1)
  add(0.75 * width, 0.65, 0)
  add(0, found.bridge + 0.62 * (1 - found.bridge), 0.8)
  add(0, found.ear_bottom - 0.28, -0.7)
  add(width, found.ear_top, ear)
  add(0.9 * width, found.ear_bottom, ear)
  add(0.45 * width, found.bridge, found.face - 0.1)
  add(0, found.nose, found.face + 0.15)
  add(0.3 * width, found.mouth, found.face)
  add(0, found.chin, found.face - 0.2)
  return points
end

local warp = op.define {
  name = "warp",
  doc = "The map from the space round one scalp to that round another.",
  input = { "scalp", "scalp" },
  output = "warp",
  hidden = true,
  options = { BY, ALIGN, op.value("from", "head", {}), op.value("to", "head", {}) },
  evaluate = function(from, to, options, node)
    ---@type table<string, any>
    local given = { by = options.by, align = options.align, unless_near = not options.align }
    local are_heads = options.from ~= nil
    for side, scalp in pairs { from = node.inputs[1], to = node.inputs[2] } do
      local found = options[side]
      if found then
        are_heads = are_heads and (scalp.layout.head ~= nil or found.has_face and found.has_ears)
        given[side .. "_centre"], given[side .. "_rotation"] = found.centre, found.rotation
        given[side .. "_radius"], given[side .. "_points"] = found.radius, landmark_points(found)
      end
    end
    given.align = given.align or are_heads and "landmarks" or "bounds"
    return core.warp(from, to, given)
  end,
  extra_key = function(node)
    return tostring(node.inputs[1].layout.head ~= nil)
      .. tostring(node.inputs[2].layout.head ~= nil)
  end,
}

---A scalp as it is, or a mesh's scalp with the same hairline and features as another has.
---@param body any
---@param like? tousle.Node
---@return tousle.Value
function transfer.scalp_of(body, like)
  local kind = values.is_value(body) and body._node.type
  if kind == "scalp" then return body end
  if kind ~= "mesh" then
    errors.raise(op.place(), "takes a mesh or a scalp, not %s", errors.describe(body))
  end
  return body:scalp(like and like.layout.outline or {})
end

---A value of type "warp", whose data is a tsl_warp.
---@param from tousle.Value a scalp
---@param to tousle.Value a scalp
---@param options table as `transfer.options` declares
---@return tousle.Value
function transfer.warp(from, to, options)
  local function measured(scalp)
    if options.align and options.align ~= "landmarks" then return nil end
    local found = scalp._node.layout.head
    return found and found.value or head.measure(scalp._node.body.value, {})
  end
  return warp.call(
    from,
    to,
    { by = options.by, align = options.align, from = measured(from), to = measured(to) }
  )
end

return transfer
