-- Fields, regions and flow as things to draw on the skin, for a tool's `handles`. This runs inside a
-- task, and needs no OpenGL.

local core = require "tousle.native"
local errors = require "tousle.errors"
local field = require "tousle.field"
local graph = require "tousle.graph"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local skin_map = {}

local DISCS, MOST_TICKS, TICK = 20000, 1500, { 1, 1, 1, 1 }

---The linear colours of 0, 0.5, 1 and 2.
skin_map.COLORS =
  { { 0.02, 0.03, 0.3 }, { 0.02, 0.25, 0.4 }, { 0.1, 0.45, 0.12 }, { 1, 0.6, 0.03 } }
local STOPS = { 0, 0.5, 1, 2 }

---@param scalp tousle.Node
---@param color fun(roots: tousle.Value): tousle.Value paints the attribute `shade`
---@return table handle
local function discs(scalp, color)
  local area = graph.shared({ "area", graph.key(scalp) }, function()
    return task.await(core.scalp_area(graph.data(scalp)), scalp)
  end).area
  local radius = 1.1 * math.sqrt(area / DISCS)
  local node = color(scalp.value:guides { count = DISCS, points = 2, length = 0.01 })._node
  node.inner = true -- a drag makes many
  graph.data(node)
  return { name = "skin map", node = node, plot = "shade", discs = radius }
end

---A field over a scalp, in `COLORS`. One that only the hair can tell gives way to the next.
---@param scalp tousle.Node
---@param ... any fields or numbers
---@return table? handle
function skin_map.of_field(scalp, ...)
  local shade = util.map({ 1, 2, 3 }, function(channel)
    return field.attribute("value"):ramp(util.map(STOPS, function(stop, index)
      return { stop, skin_map.COLORS[index][channel] }
    end))
  end)
  for _, value in ipairs { ... } do
    local ok, handle = pcall(discs, scalp, function(roots)
      return roots
        :paint({ attribute = "value", value = value })
        :paint { attribute = "shade", value = shade }
    end)
    if ok then return handle end
    errors.pass_on(handle)
    if not errors.status(handle) then error(handle, 0) end
  end
end

---Each region of a scalp in a colour of its own.
---@param scalp tousle.Node
---@return table? handle
function skin_map.of_regions(scalp)
  if not scalp.layout.regions then return skin_map.of_field(scalp, field.attribute "scalp") end
  local shade = util.map({ 1, 2, 3 }, function(seed)
    return field.random(0.25, 0.55, { per = "region", seed = seed + 10 }) ^ 2
  end)
  return discs(scalp, function(roots)
    return roots:paint { attribute = "shade", value = shade }
  end)
end

---Short lines that show which way some guides leave the skin.
---@param guides tousle.Node
---@return table handle
function skin_map.of_flow(guides)
  local hair = guides.value
  local share = MOST_TICKS / math.max(core.hair_info(graph.data(guides)).strands, 1)
  if share < 1 then hair = hair:select { mask = field.random():below(share) } end
  local length = field.length():min(0.1 * core.scalp_info(graph.data(guides.scalp)).radius)
  return { name = "flow", node = hair:length({ to = length })._node, thickness = 1.2, color = TICK }
end

return skin_map
