-- Cards as an item of the scene. This needs no OpenGL.

local core = require "tousle.native"
local graph = require "tousle.graph"
local policy = require "tousle.game.policy"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local cards = {}

-- This keeps edits quick. Deliveries are made by another process, at the usual size.
policy.RESOLUTION = 1024

local LARGEST_MAP = 1024 -- in the atlas's panel
local TIERS, NO_LAYER = 3, "-" -- an empty list of layers would mean all of them

cards.SHEETS = { "color_map", "normal_map", "flow_map", "data_map" }

---@param atlas any
---@param place tousle.Place
---@return table<string, any> images by the name of their sampler, each made when first asked for
local function maps_of(atlas, place)
  local size, level = core.atlas_info(atlas), 0
  while size / 2 ^ level > LARGEST_MAP do
    level = level + 1
  end
  return setmetatable({}, {
    __index = function(maps, wanted)
      for index, name in ipairs(cards.SHEETS) do
        local options = { sheet = index - 1, level = level, channels = 4 }
        if name == wanted then maps[name] = task.now(core.atlas_map(atlas, options), place) end
      end
      return rawget(maps, wanted)
    end,
  })
end

---@param whole any
---@param place tousle.Place
---@return { name: string, tier: integer, triangles: integer }[] by tier
local function layers_of(whole, place)
  local list, seen, counts = {}, {}, core.cards_info(whole).layers
  for tier = 1, TIERS do
    local choice = { tier = tier, elevations = policy.ELEVATIONS }
    local own = core.cards_info(task.now(core.cards_select(whole, choice), place)).layers
    for _, name in ipairs(util.sorted_keys(own)) do
      list[#list + 1] = not seen[name] and { name = name, tier = tier, triangles = counts[name] }
        or nil
      seen[name] = true
    end
  end
  return list
end

---The item's strands are never drawn: they only cast the cards' shadows.
---@param item table
---@param before table the item of the same id, or an empty table
---@param request viewer.Request
---@param add_strands function
---@param add_arrays function
function cards.fill(item, before, request, add_strands, add_arrays)
  local node = item.node
  item.wire = request.layers.wire
  item.whole = graph.data(node, request.seconds)
  item.layers = item.whole == before.whole and before.layers or layers_of(item.whole, node)
  local isolated, shown = nil, { NO_LAYER }
  for _, layer in ipairs(item.layers) do
    isolated = layer.name == request.layers.isolated and layer.name or isolated
    shown[#shown + 1] = not request.layers.hidden[layer.name] and layer.name or nil
  end
  local choice =
    { tier = not isolated and request.tier or TIERS, layers = isolated and { isolated } or shown }
  choice.elevations = policy.ELEVATIONS
  item.choice = choice.tier .. table.concat(choice.layers, " ")
  local same = item.whole == before.whole and item.choice == before.choice
  item.cards = same and before.cards or task.await(core.cards_select(item.whole, choice), node)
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
