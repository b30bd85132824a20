-- Writing a cell for other programs: by a recipe of `export`, or as .tousle files.

local batch = require "tousle.io.batch"
local export = require "tousle.io.export"
local names = require "tousle.shots.names"
local save = require "tousle.io.save"
local templates = require "tousle.game.templates"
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
---@param out string
---@param files tousle.Batch
local function write_strands(cell, members, recipe, out, files)
  local options = { recipe = util.merge(recipe, { rest = false }), out = out }
  options.recipe.cards = nil
  members.guides = members.guides or not members.hair and cell:values().guides or nil
  if recipe.motion then
    export.stage({ [cell.rig.stem] = members }, util.merge(options, timing_of(cell)), files)
    return
  end
  for frame = cell.frames[1], cell.frames[2] do
    local stills = {}
    for kind, value in pairs(members) do
      stills[kind] = value:at(frame / cell.sequence.fps)
    end
    export.stage({ [("%s.%04d"):format(cell.rig.stem, frame)] = stills }, options, files)
  end
end

---@param cell tousle.Cell
---@param order table
---@param out string
---@param files tousle.Batch
local function stage(cell, order, out, files)
  local members, recipe = members_of(cell, order), order.recipe and order.recipe.value
  if recipe and recipe.cards and (members.cards or not recipe.still) then
    -- Cards have the shot as their clip. They come with maps and shaders, so each rig has a folder.
    export.stage(members.cards and { cards = members.cards, props = members.props } or members, {
      recipe = { cards = util.merge(recipe.cards, { loop = false }) },
      out = out .. "/" .. cell.rig.stem,
      frames = cell.frames,
      fps = cell.sequence.fps,
    }, files)
    members.cards = nil
    if not (recipe.still and next(members)) then return end
  end
  members.cards = members.cards and members.cards:mesh()
  if recipe then return write_strands(cell, members, recipe, out, files) end
  for _, kind in ipairs(util.sorted_keys(members)) do
    local path = ("%s/%s.%s.tousle"):format(out, cell.rig.stem, kind)
    save.write(members[kind], path, timing_of(cell), files)
  end
end

---The text of the shaders that a delivery has, which a user may have their own of.
---@param order table
---@return string[]
function delivery.shaders(order)
  local cards = order.recipe and order.recipe.value.cards
  local wanted = cards
    and cards.shaders
    and { "hair.glsl", "hair_lights.glsl", util.unpack(cards.shaders) }
  return util.map(wanted or {}, function(name)
    return templates.read(name, {})
  end)
end

---Writes all the files or none, and returns their paths within the store.
---@param cell tousle.Cell
---@param order table
---@param shot_folder string
---@return string[]
function delivery.write(cell, order, shot_folder)
  local store = assert(cell.store)
  local written = batch.write(function(files)
    stage(
      cell,
      order,
      (store:path(shot_folder .. "/" .. delivery.folder(order)):gsub("/$", "")),
      files
    )
  end)
  return util.map(written, function(path)
    return path:sub(#store:path("") + 1)
  end)
end

return delivery
