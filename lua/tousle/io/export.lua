-- Delivering a scene to another program, by a recipe: a table that says what that program wants.

local batch = require "tousle.io.batch"
local cards = require "tousle.game.delivery"
local core = require "tousle.native"
local errors = require "tousle.errors"
local fidelity = require "tousle.io.fidelity"
local formats = require "tousle.io.formats"
local groups = require "tousle.io.groups"
local library = require "tousle.script.library"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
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
  util.merge(
    space.unit,
    { name = "width_unit", doc = "Of Alembic's widths, if not that of the points." }
  ),
  op.boolean("one_anchor", { doc = "Never animate Alembic's transform." }),
  op.choice("uvs", { "curve", "point" }, { doc = "What Alembic's root UVs are listed by." }),
}

local SHARES = op.list("shares", op.number("share", { min = 1e-6, max = 1 }), {
  doc = "Levels of detail, like { 0.25, 0.05 }: a further file with each share of the strands, widened.",
})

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
  save.CUBIC,
  SHARES,
  op.boolean(
    "linear",
    { default = false, doc = "The program takes only polylines, so `cubic` is an error." }
  ),
  op.boolean("whole_frames", {
    default = false,
    doc = "The program reads only whole frames from 0, so others get a warning.",
  }),
  op.text("also", { doc = "The extension of a second file for each hair, in metres with Y up." }),
  op.text("advice", { doc = "How to import the files." }),
}

local recipe_option = op.type("recipe", function(_, value, _, place)
  local recipe = util.is_plain(value) and value or library.load("recipes", value, place)
  return op.check({ where = place.where, label = "recipe" }, RECIPE, recipe)
end)

local OPTIONS = {
  recipe_option("recipe", { required = true, doc = "The name of a recipe, or a table like one." }),
  op.text("out", { required = true, doc = "The folder for the files." }),
  save.CUBIC,
  SHARES,
  util.unpack(save.TIMING),
}

export.options, export.recipe = OPTIONS, RECIPE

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
    local stem = paths.stem(member.name)
    local path = ("%s/%s.%s"):format(paths.tidy(options.out):gsub("/+$", ""), stem, extension)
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

---Adds a file for each level of detail of each hair that is not guides.
---@param deliveries tousle.Delivery[]
---@param shares number[]
---@param place tousle.Place
---@return tousle.Delivery[]
local function add_levels(deliveries, shares, place)
  local all, taken = {}, {}
  for _, delivery in ipairs(deliveries) do
    taken[delivery.path:lower()] = delivery.name
  end
  for _, delivery in ipairs(deliveries) do
    all[#all + 1] = delivery
    local dense = delivery.value._node.type == "hair" and not delivery.name:find("guides$")
    for level, share in ipairs(dense and shares or {}) do
      local path = delivery.path:gsub("%.[^.]*$", "_lod" .. level .. "%0")
      if taken[path:lower()] then
        errors.raise(
          place,
          "'%s' has the name of a level of '%s'; rename it",
          taken[path:lower()],
          delivery.name
        )
      end
      local value, notes = delivery.value:lod { share = share }, { util.unpack(delivery.notes) }
      notes[#notes + 1] = ("%.3g times as wide"):format(delivery.value:count() / value:count())
      all[#all + 1] = { name = delivery.name, value = value, path = path, notes = notes }
    end
  end
  return all
end

---@param deliveries tousle.Delivery[]
---@return tousle.Delivery[]
local function merge_guides(deliveries)
  local hair, kept = {}, {}
  for _, delivery in ipairs(deliveries) do
    if delivery.value._node.type == "hair" then hair[delivery.name] = delivery.value end
  end
  for _, delivery in ipairs(deliveries) do
    local name, is_hair = delivery.name, delivery.value._node.type == "hair"
    local guides = is_hair and name:find("hair$") and hair[name:gsub("hair$", "guides")]
    if guides then
      local count
      delivery.value, count = groups.with_guides(delivery.value, guides)
      table.insert(delivery.notes, ("with %d flagged guides"):format(count))
    end
    local merged = is_hair and name:find("guides$") and hair[name:gsub("guides$", "hair")]
    kept[#kept + 1] = not merged and delivery or nil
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
---@param saved table the options that it was saved with
local function verify(delivery, staged, saved)
  local value, place = delivery.value, { label = delivery.path }
  local convention =
    { unit = saved.unit, up = saved.up, facing = saved.facing, handed = saved.handed }
  local copy = formats[value._node.type](staged, convention)
  local stats = copy:stats()
  delivery.bytes = select(3, core.stat(staged))
  delivery.strands, delivery.points, delivery.faces = stats.strands, stats.points, stats.faces
  if value._node.type ~= "hair" then return end
  if saved.cubic then -- each span was read as four pieces, and a curve has three more controls
    delivery.points = math.floor((stats.points - stats.strands) / 4 + 3 * stats.strands)
    local note = "cubic, in place of %s points"
    table.insert(delivery.notes, note:format(util.thousands(value:stats().points)))
  end
  delivery.error = 0
  for _, frame in ipairs(saved.frames or { false }) do
    local offset = saved.shutter and saved.shutter[1] or 0
    local seconds = frame and (frame + offset) / saved.fps or value._node.start
    local worst, reach = fidelity.deviation(value, copy, seconds, place, saved.cubic ~= nil), 0
    local bounds = copy:at(seconds):stats().bounds
    for axis = 1, 3 do
      reach = math.max(reach, -bounds.min[axis], bounds.max[axis])
    end
    if worst.distance > MOST_DISTANCE + reach * 1e-6 + (saved.cubic or 0) then
      errors.raise(place, "reads back %.3g mm off; do not use it", worst.distance * 1000)
    elseif worst.width > MOST_WIDTH and not saved.cubic then -- the fit has its own limit on them
      table.insert(delivery.notes, "its widths do not read back")
    end
    delivery.error = math.max(delivery.error, worst.distance)
  end
end

---@param delivery tousle.Delivery
---@param saved table the options of `save`, but for the timing
---@param options table those of the export
---@param files tousle.Batch
local function deliver(delivery, saved, options, files)
  local moves = delivery.value._node.animated
  local timing = { frames = options.frames, fps = options.fps, shutter = options.shutter }
  saved = util.merge(saved, moves and timing or nil)
  saved.format = nil
  if delivery.value._node.type ~= "hair" then saved.cubic = nil end
  save.write(delivery.value, delivery.path, saved, files)
  verify(delivery, files:stage({ path = delivery.path }).path, saved)
  if moves then
    local note = options.frames and ("frames %d to %d"):format(util.unpack(options.frames))
    table.insert(delivery.notes, note or "its first frame only")
  end
end

---Refuses or warns of what the recipe's program would misread.
---@param options table
---@param place tousle.Place
local function check_target(options, place)
  local recipe = options.recipe
  if recipe.linear and (options.cubic or recipe.cubic) then
    errors.raise(
      place,
      "this recipe's program takes control points for the hair itself; leave out 'cubic'"
    )
  end
  if not (recipe.whole_frames and options.frames) then return end
  if options.frames[1] < 0 then
    errors.warn(
      place,
      "this recipe's program starts a cache at frame 0, and loses the frames before it"
    )
  end
  for _, offset in ipairs(options.shutter or {}) do
    if offset ~= 0 then
      return errors.warn(
        place,
        "this recipe's program reads only whole frames; leave out 'shutter'"
      )
    end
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
  check_target(options, place)
  local deliveries = list_deliveries(scene, options, target.format, place)
  for _, delivery in ipairs(deliveries) do
    if delivery.value._node.type == "hair" and delivery.value:count() == 0 then
      errors.raise(place, "'%s' has no strands; check its count and masks", delivery.name)
    end
  end
  deliveries = add_levels(deliveries, options.shares or recipe.shares or {}, place)
  local copies = {}
  for _, delivery in ipairs(recipe.also and deliveries or {}) do
    local path = delivery.path:gsub("[^.]*$", "") .. recipe.also
    local copy = util.merge(delivery, { path = path, notes = { util.unpack(delivery.notes) } })
    copies[#copies + 1] = delivery.value._node.type == "hair" and copy or nil
  end
  if recipe.guides then deliveries = merge_guides(deliveries) end
  for _, delivery in ipairs(deliveries) do
    if delivery.value._node.type == "hair" then
      fit(delivery, recipe, { where = place.where, label = delivery.name })
    end
  end
  for _, delivery in ipairs(deliveries) do
    deliver(delivery, util.merge(target, { cubic = options.cubic or recipe.cubic }), options, files)
  end
  for _, delivery in ipairs(copies) do
    deliver(delivery, {}, options, files)
    table.insert(deliveries, delivery)
  end
  for _, delivery in ipairs(write_cards and write_cards(files) or {}) do
    table.insert(deliveries, delivery)
  end
  return deliveries, recipe.advice
end

---Writes each member of a scene as a recipe says, and reads it back. It writes all of its files or
---none. Returns what was written, and the recipe's advice on importing it.
---@param scene any one value, or a table of named values
---@param given { recipe: string|table, out: string, frames?: integer[], fps?: number, shutter?: number[], cubic?: number, shares?: number[] }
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
