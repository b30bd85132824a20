-- `cards:overlap`: how well cards keep the outline of the strands, or of other cards.

local camera = require "tousle.render.camera"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local readings = require "tousle.graph.readings"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local OPTIONS = {
  op.integer("views", { default = 8, min = 1, max = 360, doc = "Sides to look from." }),
  op.integer("size", { default = 512, min = 16, max = 4096, doc = "Of each picture, in pixels." }),
  op.value("body", "mesh", { doc = "What hides the hair; the cards' own body if absent." }),
}

---@param node tousle.Node
---@param body? tousle.Node
---@param aim table
---@param place tousle.Place
---@param with_body? boolean the body is in the mask, and not only in the way
---@return any image
local function mask(node, body, aim, place, with_body)
  local _, text = graph.sample(node, aim)
  local parts = {
    with_body and "figure" or "mask",
    graph.key(node, node.start),
    body and graph.key(body, node.start) or "",
    text,
  }
  return graph.shared(parts, function()
    local job = util.merge(aim, { transparent = true, holdout = not with_body })
    job.hair_color = { 0, 0, 0 }
    job.low, job.high = aim.target, aim.target -- no shadows
    job[node.type], job.meshes =
      { graph.data(node, node.start) }, { body and graph.data(body, node.start) }
    return task.await(core.render(job), place)
  end)
end

readings.define(
  "cards",
  "overlap(other, options)",
  "Compare the silhouette of the cards with that of hair or other cards, from "
    .. "`views` sides. Returns `{ min, mean }` of the intersection over union, and "
    .. "`bare`: the largest share of the other silhouette in which skin shows.",
  function(_, place, value, other, given)
    if
      not values.is_value(other) or (other._node.type ~= "hair" and other._node.type ~= "cards")
    then
      errors.raise(place, "takes hair or cards to compare with, not %s", errors.describe(other))
    end
    local options = op.check(place, OPTIONS, given)
    local body = options.body and options.body._node or value._node.body or other._node.body
    local framing = op.check(place, camera.options)
    framing.size = { options.size, options.size }
    local subject, whole = camera.survey({ other._node }, { false }, framing, place)
    local found = { min = 1, mean = 0, bare = 0 }
    task.loop("overlap", options.views, function(index)
      framing.view = { 360 * (index - 1) / options.views, 6 }
      local aim = camera.aim(subject, whole, framing)
      aim.width, aim.height = options.size, options.size
      local ours, theirs = mask(value._node, body, aim, place), mask(other._node, body, aim, place)
      local pixels = task.await(core.image_overlap(ours, theirs), place)
      local union = pixels.both + pixels.first + pixels.second
      local share = union > 0 and pixels.both / union or 1
      found.min, found.mean = math.min(found.min, share), found.mean + share / options.views
      local figure = mask(value._node, body, aim, place, true)
      local skin = pixels.second - task.await(core.image_overlap(figure, theirs), place).second
      found.bare = math.max(found.bare, skin / math.max(pixels.both + pixels.second, 1))
    end)
    return found
  end
)
