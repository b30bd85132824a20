-- Writing a cell for other programs: by a recipe of `export`, or as .tousle files.

local core = require "tousle.native"
local export = require "tousle.io.export"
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
local function members_of(cell, order)
  local all = cell:values()
  if order.as == "guides" then return { guides = all.guides } end
  local members = util.merge(all)
  if order.as == "hair" and (all.hair or all.cards or all.mesh) then members.guides = nil end
  return members
end

---@param cell tousle.Cell
---@return table
local function timing_of(cell)
  return { frames = cell.frames, fps = cell.sequence.fps, shutter = cell.sequence.options.shutter }
end

---Strands and meshes: one file of each, or one for each frame if the recipe takes no motion.
---@param cell tousle.Cell
---@param members table<string, tousle.Value>
---@param recipe table
---@param folder string
---@param files string[] gains their paths
local function write_strands(cell, members, recipe, folder, files)
  local store = assert(cell.store)
  local options = { recipe = util.merge(recipe, { rest = false }), out = store:path(folder) }
  local function write(scene, timing)
    for _, written in ipairs(export.run(scene, util.merge(options, timing))) do
      files[#files + 1] = written.path:sub(#store:path("") + 1)
    end
  end
  options.recipe.cards = nil
  members.guides = members.guides or not members.hair and cell:values().guides or nil
  if recipe.motion then return write({ [cell.rig.stem] = members }, timing_of(cell)) end
  for frame = cell.frames[1], cell.frames[2] do
    local stills = {}
    for kind, value in pairs(members) do
      stills[kind] = value:at(frame / cell.sequence.fps)
    end
    write { [("%s.%04d"):format(cell.rig.stem, frame)] = stills }
  end
end

---Cards, with the shot as their clip. They come with maps and shaders, so each rig has a folder.
---@param cell tousle.Cell
---@param members table<string, tousle.Value>
---@param recipe table
---@param folder string
---@param files string[] gains their paths
local function write_cards(cell, members, recipe, folder, files)
  local store, own = assert(cell.store), folder .. "/" .. cell.rig.stem
  store:remove(own)
  export.run(members, {
    recipe = { cards = util.merge(recipe.cards, { loop = false }) },
    out = store:path(own),
    frames = cell.frames,
    fps = cell.sequence.fps,
  })
  for _, entry in ipairs(core.list(store:path(own))) do
    files[#files + 1] = own .. "/" .. entry
  end
end

---Writes the files, and returns their paths within the store.
---@param cell tousle.Cell
---@param order table
---@param shot_folder string
---@return string[]
function delivery.write(cell, order, shot_folder)
  local members, recipe = members_of(cell, order), order.recipe and order.recipe.value
  local folder, files = (shot_folder .. "/" .. delivery.folder(order)):gsub("/$", ""), {}
  if recipe and recipe.cards and (members.cards or not recipe.still) then
    write_cards(cell, members.cards and { cards = members.cards } or members, recipe, folder, files)
    members.cards = nil
    if not (recipe.still and next(members)) then return files end
  end
  members.cards = members.cards and members.cards:mesh()
  if recipe then
    write_strands(cell, members, recipe, folder, files)
    return files
  end
  return util.map(util.sorted_keys(members), function(kind)
    local name = ("%s/%s.%s.tousle"):format(folder, cell.rig.stem, kind)
    members[kind]:save(cell.store:path(name), timing_of(cell))
    return name
  end)
end

return delivery
