-- Cards as an item of the scene. This needs no OpenGL.

local core = require "tousle.native"
local graph = require "tousle.graph"
local task = require "tousle.task"

local cards = {}

local LARGEST_MAP = 1024 -- the passes of a picture average the texels that a mipmap would
local SHEETS = { "color_map", "normal_map", "flow_map", "data_map" }

---@param atlas any
---@param place tousle.Place
---@return table<string, any> images by the name of their sampler
local function maps_of(atlas, place)
  local size, level, maps = core.atlas_info(atlas), 0, {}
  while size / 2 ^ level > LARGEST_MAP do
    level = level + 1
  end
  for index, name in ipairs(SHEETS) do
    maps[name] =
      task.await(core.atlas_map(atlas, { sheet = index - 1, level = level, channels = 4 }), place)
  end
  return maps
end

---The item's strands are never drawn: they only cast the cards' shadows.
---@param item table
---@param before table the item of the same id, or an empty table
---@param request viewer.Request
---@param add_strands function
---@param add_arrays function
function cards.fill(item, before, request, add_strands, add_arrays)
  local node = item.node
  item.whole, item.tier = graph.data(node, request.seconds), request.tier or 3
  local same = item.whole == before.whole and item.tier == before.tier
  item.cards = same and before.cards
    or task.await(core.cards_select(item.whole, { tier = item.tier }), node)
  add_strands(
    item,
    same and before.data or task.await(core.cards_lines(item.cards), node),
    before,
    request
  )
  add_arrays(item, item.cards)
  local atlas, info = core.cards_atlas(item.cards), core.cards_info(item.cards)
  item.atlas = task.await(core.atlas_digest(atlas), node).digest
  item.maps = item.atlas == before.atlas and before.maps or maps_of(atlas, node)
  item.triangles, item.info, item.tiers = info.triangles, info, core.cards_info(item.whole).tiers
end

return cards
