-- Writing a cell for other programs: by a recipe of `export`, or as .tousle files.

local export = require "tousle.export"
local names = require "tousle.shots.names"
local util = require "tousle.util"

local delivery = {}

---The folder of a delivery within each shot's; "" for the shot's own.
---@param order table one of the sequence's `deliver`
---@return string
function delivery.folder(order)
  local name = order.folder or order.recipe and order.recipe.name
  return name and names.stem(name) or ""
end

---The values that are delivered, by kind. A rig of guides alone delivers those.
---@param cell tousle.Cell
---@param order table
---@return table<string, tousle.Value>
function delivery.members(cell, order)
  local all = cell:values()
  if order.as == "guides" then return { guides = all.guides } end
  local members = util.merge(all)
  if order.as == "hair" and (all.hair or all.cards or all.mesh) then members.guides = nil end
  return members
end

---Writes the files, and returns their paths within the store.
---@param cell tousle.Cell
---@param order table
---@param shot_folder string
---@return string[]
function delivery.write(cell, order, shot_folder)
  local store, members = assert(cell.store), delivery.members(cell, order)
  local folder = (shot_folder .. "/" .. delivery.folder(order)):gsub("/$", "")
  local sequence = cell.sequence
  local timing = { frames = cell.frames, fps = sequence.fps, shutter = sequence.options.shutter }
  if not order.recipe then
    return util.map(util.sorted_keys(members), function(kind)
      local name = ("%s/%s.%s.tousle"):format(folder, cell.rig.stem, kind)
      local value = kind == "cards" and members.cards:mesh() or members[kind]
      value:save(store:path(name), timing)
      return name
    end)
  end
  local options = util.merge(timing, { recipe = order.recipe.value, out = store:path(folder) })
  return util.map(export.run({ [cell.rig.stem] = members }, options), function(written)
    return written.path:sub(#store:path("") + 1)
  end)
end

return delivery
