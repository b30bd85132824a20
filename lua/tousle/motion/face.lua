-- Hair over the eyes or the face, as a camera sees it.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local head = require "tousle.groom.head"
local op = require "tousle.graph.op"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local face = {}

face.CAMERA = op.group("camera", {
  op.vector("position", { required = true, unit = "m", animated = true, doc = "Where it is." }),
  op.vector("target", { unit = "m", animated = true, doc = "The point that it looks at." }),
  op.vector("up", { animated = true, doc = "The direction towards the top of its picture." }),
  op.angle("fov", {
    min = 0.001,
    max = 179,
    animated = true,
    doc = "Its vertical field of view. With a `target`, a face outside it is not seen.",
  }),
  op.number(
    "aspect",
    { default = 16 / 9, min = 1e-4, max = 1e4, doc = "The picture's width over its height." }
  ),
}, { doc = "The camera that sees the face; if absent, one that stays straight before it." })

-- The half width of the skull that the figures below are for, in cranium radii.
local USUAL_WIDTH = 0.8

---The left one of a pair of ovals: its centre, its half width and height, and its turn in degrees.
---@type table<string, fun(found: table, wide: number): number[]>
local OVALS = {
  eyes = function(found, wide)
    return { 0.33 * wide, found.bridge - 0.05, found.face - 0.16, 0.17 * wide, 0.09, 15 }
  end,
  face = function(found, wide)
    local top, bottom = found.bridge + 0.25, found.mouth - 0.2
    return { 0.3 * wide, (top + bottom) / 2, found.face - 0.2, 0.42 * wide, (top - bottom) / 2, 30 }
  end,
}

---The measured head that some hair grows on, or else that of its body.
---@param node tousle.Node
---@return tousle.Node?
local function head_of(node)
  if node.scalp and node.scalp.layout.head then return node.scalp.layout.head end
  local body = node.body --[[@as tousle.Node|{ head: tousle.Node }]]
  if not body then return nil end
  body.head = body.head or head.measure(body.value:rest(), {})._node
  return body.head
end

---What `face.cover` depends on, besides the hair and the camera.
---@param node tousle.Node
---@return string
function face.key(node)
  local found = head_of(node)
  return found and graph.key(found) or ""
end

---The landmarks of the head that some hair is on, and whether that is known to be a head. The top
---of a prop or of a faceless dummy has average landmarks.
---@param node tousle.Node
---@return table?
---@return boolean? certain
function face.find(node)
  local measured = head_of(node)
  if not measured then return nil end
  local ok, found = pcall(graph.data, measured)
  if not ok and errors.status(found) == "cancelled" then error(found, 0) end
  if not ok then return nil end
  return found, found.has_face or node.scalp ~= nil and node.scalp.layout.head ~= nil
end

---How much of the eyes or the face is hidden.
---@param at { node: tousle.Node, hair: any, seconds: number, options: table, scale?: number }|tousle.Place
---@param part "eyes"|"face"
---@return any shares that each strand hides
---@return tousle.Finding found on the side that is hidden most
function face.cover(at, part)
  local found = face.find(at.node)
    or errors.raise(at, "found no head under this hair; grow it on a scalp that has a 'hairline'")
  ---@cast found table
  local left = OVALS[part](found, found.width / USUAL_WIDTH)
  local ovals = { -left[1], left[2], left[3], left[4], left[5], -left[6], util.unpack(left) }
  local view = at.options.camera and graph.sample(at.node, at.options.camera, at.seconds) or {}
  return task.await(
    core.check_cover(
      at.hair,
      util.merge(view, {
        centre = found.centre,
        rotation = found.rotation,
        radius = found.radius,
        ovals = ovals,
        placed = view.position ~= nil,
        fov = view.target and view.fov or 0,
        scale = at.scale or 1,
      })
    ),
    at
  )
end

return face
