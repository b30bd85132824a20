-- Delivering a scene to another program, by a recipe: a table that says what that program wants.

local batch = require "tousle.io.batch"
local cards = require "tousle.game.delivery"
local core = require "tousle.native"
local errors = require "tousle.errors"
local fidelity = require "tousle.io.fidelity"
local formats = require "tousle.io.formats"
local library = require "tousle.script.library"
local op = require "tousle.graph.op"
local save = require "tousle.io.save"
local script = require "tousle.script"
local space = require "tousle.io.space"
local util = require "tousle.util"

local export = {}

-- A file that reads back further off than this, besides the rounding of its floats, is an error.
local MOST_DISTANCE, MOST_WIDTH = 1e-5, 0.01

local FILE = {
  op.text("format", { required = true, doc = "The file's extension, which chooses its format." }),
  space.unit,
  space.up,
  space.facing,
  space.handed,
}

local RECIPE = {
  op.text("doc", { doc = "A description of the recipe, for help." }),
  op.group("still", FILE, { doc = "How to write strands that do not move." }),
  cards.RECIPE,
  op.group(
    "motion",
    FILE,
    { doc = "How to write moving strands, if the target program takes motion." }
  ),
  op.boolean("rest", {
    default = false,
    doc = "Write still hair in its rest pose, to be rigged in the target program.",
  }),
  op.boolean("guides", {
    default = false,
    doc = "Write the scene's `guides` into the file of its `hair`, flagged as guides.",
  }),
  op.integer(
    "most_points",
    { min = 2, max = 65536, doc = "The most points in a strand. Strands with more are resampled." }
  ),
  op.integer("most_strands", { min = 1, doc = "The most strands in a file. More are an error." }),
  op.integer(
    "most_total_points",
    { min = 2, doc = "The most points in a file. More are an error." }
  ),
  op.text("advice", { doc = "How to import the files." }),
}

local recipe_option = op.type("recipe", function(_, value, _, place)
  local recipe = util.is_plain(value) and value or library.load("recipes", value, place)
  return op.check({ where = place.where, label = "recipe" }, RECIPE, recipe)
end)

local OPTIONS = {
  recipe_option("recipe", { required = true, doc = "The name of a recipe, or a table like one." }),
  op.text("out", { required = true, doc = "The folder for the files." }),
  util.unpack(save.TIMING),
}

export.options, export.recipe = OPTIONS, RECIPE

local join = op.define {
  name = "join",
  doc = "Two sets of strands as one.",
  input = { "hair", "hair" },
  hidden = true,
  evaluate = core.join_pair,
}

---@class tousle.Delivery
---@field name string of the scene's member
---@field value tousle.Value
---@field path string
---@field notes string[]
---@field strands? integer
---@field points? integer
---@field faces? integer
---@field bytes? integer
---@field error? number metres by which hair read back from the file differs

---The members of the scene that the format can hold, each with a file of its own.
---@param scene any
---@param options table
---@param extension string
---@param place tousle.Place
---@return tousle.Delivery[]
local function list_deliveries(scene, options, extension, place)
  local deliveries, owners, any_hair = {}, {}, false
  for _, member in ipairs(script.members(scene == nil and {} or scene, place)) do
    local kind = member.value._node.type
    local stem = member.name:gsub("[%c/\\#]", "_"):gsub("^%.", "_")
    local path = ("%s/%s.%s"):format(options.out:gsub("/+$", ""), stem, extension)
    if kind == "hair" then formats.handler({ path = path, label = path }, "write", kind) end
    if kind == "hair" or (kind == "mesh" and formats.handles(path, "write", kind)) then
      if owners[stem:lower()] then
        local other = owners[stem:lower()]
        errors.raise(place, "'%s' and '%s' would share a file; rename one", other, member.name)
      end
      owners[stem:lower()], any_hair = member.name, any_hair or kind == "hair"
      local still = not options.frames and options.recipe.rest and member.value._node.posed
      deliveries[#deliveries + 1] = {
        name = member.name,
        value = still and member.value:rest() or member.value,
        path = path,
        notes = { still and "at rest" or nil },
      }
    end
  end
  if not any_hair then errors.raise(place, "the scene has no hair to export; return some") end
  return deliveries
end

---@param hair tousle.Value
---@param flag integer
---@return tousle.Value
local function flagged(hair, flag)
  return hair:paint { attribute = "guide", value = flag, meaning = "index" }
end

---@param deliveries tousle.Delivery[]
---@return tousle.Delivery[]
local function merge_guides(deliveries)
  local hair, kept = {}, {}
  for _, delivery in ipairs(deliveries) do
    if delivery.value._node.type == "hair" then hair[delivery.name] = delivery end
  end
  for _, delivery in ipairs(deliveries) do
    local prefix = hair[delivery.name] and delivery.name:match("^(.-)guides$")
    local dense = prefix and hair[prefix .. "hair"]
    if dense then
      dense.value = join.call(flagged(dense.value, 0), flagged(delivery.value, 1))
      table.insert(dense.notes, ("with %d flagged guides"):format(delivery.value:count()))
    else
      kept[#kept + 1] = delivery
    end
  end
  return kept
end

---@param delivery tousle.Delivery
---@param recipe table
---@param place tousle.Place
local function fit(delivery, recipe, place)
  for _, limit in ipairs { recipe.most_points or 65536, formats.of(delivery.path).points } do
    local fitted, note = fidelity.fit_points(delivery.value, limit, place)
    delivery.value, delivery.notes[#delivery.notes + 1] = fitted, note
  end
  local stats = delivery.value:stats()
  for _, what in ipairs { "strands", "points" } do
    local most = ({ strands = recipe.most_strands, points = recipe.most_total_points })[what]
    if most and stats[what] > most then
      errors.raise(
        place,
        "has %s %s, and the recipe allows %s; grow fewer, or split the hair",
        util.thousands(stats[what]),
        what,
        util.thousands(most)
      )
    end
  end
end

---Reads the file back, in the target's convention, and compares its first and last frames.
---@param delivery tousle.Delivery
---@param staged string where it is for now
---@param convention tousle.Convention
---@param options table
local function verify(delivery, staged, convention, options)
  local value, place = delivery.value, { label = delivery.path }
  local copy = formats[value._node.type](staged, convention)
  local stats = copy:stats()
  delivery.bytes = select(3, core.stat(staged))
  delivery.strands, delivery.points, delivery.faces = stats.strands, stats.points, stats.faces
  if value._node.type ~= "hair" then return end
  local reach = 0
  for axis = 1, 3 do
    reach = math.max(reach, -stats.bounds.min[axis], stats.bounds.max[axis])
  end
  delivery.error = 0
  for _, frame in ipairs(options.frames or { false }) do
    local offset = options.shutter and options.shutter[1] or 0
    local seconds = frame and (frame + offset) / options.fps or value._node.start
    local worst = fidelity.deviation(value, copy, seconds, place)
    if worst.distance > MOST_DISTANCE + reach * 1e-6 then
      errors.raise(place, "reads back %.3g mm off; do not use it", worst.distance * 1000)
    elseif worst.width > MOST_WIDTH then
      table.insert(delivery.notes, "its widths do not read back")
    end
    delivery.error = math.max(delivery.error, worst.distance)
  end
end

---As `export.run`, into a batch that may hold more.
---@param scene any
---@param given table
---@param files tousle.Batch
---@return tousle.Delivery[]
---@return string?
function export.stage(scene, given, files)
  local place = errors.here("export")
  local options = op.check(place, OPTIONS, given)
  local recipe = options.recipe
  if not (recipe.still or recipe.cards) then
    errors.raise(place, "the recipe needs 'still' or 'cards'")
  end
  local write_cards = recipe.cards and cards.plan(scene, options, place)
  if write_cards and not (recipe.still and cards.has_hair(scene, place)) then
    return write_cards(files)
  end
  if not recipe.still then
    errors.raise(place, "the scene has no hair or cards to export; return some")
  end
  local target = recipe[options.frames and "motion" or "still"]
  if not target then errors.raise(place, "this recipe takes no motion; leave out the frames") end
  local convention = util.merge(target)
  convention.format = nil
  local deliveries = list_deliveries(scene, options, target.format, place)
  for _, delivery in ipairs(deliveries) do
    if delivery.value._node.type == "hair" and delivery.value:count() == 0 then
      errors.raise(place, "'%s' has no strands; check its count and masks", delivery.name)
    end
  end
  if recipe.guides then deliveries = merge_guides(deliveries) end
  for _, delivery in ipairs(deliveries) do
    if delivery.value._node.type == "hair" then
      fit(delivery, recipe, { where = place.where, label = delivery.name })
    end
  end
  local timing = { frames = options.frames, fps = options.fps, shutter = options.shutter }
  for _, delivery in ipairs(deliveries) do
    local moves = delivery.value._node.animated
    save.write(
      delivery.value,
      delivery.path,
      util.merge(convention, moves and timing or nil),
      files
    )
    verify(
      delivery,
      files:stage({ path = delivery.path }).path,
      convention,
      moves and options or {}
    )
    if moves then
      local note = options.frames and ("frames %d to %d"):format(util.unpack(options.frames))
      table.insert(delivery.notes, note or "its first frame only")
    end
  end
  for _, delivery in ipairs(write_cards and write_cards(files) or {}) do
    table.insert(deliveries, delivery)
  end
  return deliveries, recipe.advice
end

---Writes each member of a scene as a recipe says, and reads it back. It writes all of its files or
---none. Returns what was written, and the recipe's advice on importing it.
---@param scene any one value, or a table of named values
---@param given { recipe: string|table, out: string, frames?: integer[], fps?: number, shutter?: number[] }
---@return tousle.Delivery[]
---@return string?
function export.run(scene, given)
  if script.diverts(scene) then return {} end
  local deliveries, advice
  batch.write(function(files)
    deliveries, advice = export.stage(scene, given, files)
  end)
  return deliveries, advice
end

return export
