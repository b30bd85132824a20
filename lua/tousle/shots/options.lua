-- The options of a sequence, of its rigs and of its shots.

local blur = require "tousle.render.blur"
local camera = require "tousle.render.camera"
local dense_checks = require "tousle.shots.dense_checks"
local errors = require "tousle.errors"
local expect = require "tousle.graph.expect"
local library = require "tousle.script.library"
local names = require "tousle.shots.names"
local op = require "tousle.graph.op"
local render = require "tousle.render"
local save = require "tousle.io.save"
local shot_camera = require "tousle.shots.camera"
local solver = require "tousle.motion.options"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local options = {}

---@param list tousle.Option[]
---@param name string
---@return tousle.Option
local function named(list, name)
  for _, option in ipairs(list) do
    if option.name == name then return option end
  end
  error("no option " .. name)
end

---@param ... tousle.Option[]
---@return tousle.Option[]
local function joined(...)
  local all = {}
  for _, list in ipairs { ... } do
    for _, option in ipairs(list) do
      all[#all + 1] = option
    end
  end
  return all
end

---An option whose value has one of some Lua types, and is kept as given.
---@param name string
---@param types string such as "string table"
---@param details table
---@return tousle.Option
local function typed(name, types, details)
  local wanted = types:gsub(" ", " or ")
  return op.type(wanted, function(_, value, path, place)
    if not types:find(type(value), 1, true) or (values.is_value(value) and name ~= "body") then
      errors.raise(place, "'%s' must be a %s, not %s", path, wanted, errors.describe(value))
    end
    return value
  end)(name, details)
end

---One of the solver's options, checked now and handed on as given.
---@param option tousle.Option
---@return tousle.Option
local function solvers(option)
  return op.type(option.type, function(_, value, path, place)
    op.check_one(option, value, path, place)
    return value
  end)(option.name, { doc = option.doc })
end

local HANDLE = op.integer("handles", { min = 0, max = 10000 })

local handles = op.type("integer or pair", function(_, value, path, place)
  local pair = util.is_plain(value) and value or { value, value }
  return { op.check_one(HANDLE, pair[1], path, place), op.check_one(HANDLE, pair[2], path, place) }
end)

-- Other modules declare limits, so they are looked up when they are used.
local limits = op.type("table", function(_, value, path, place)
  local declared = {}
  for _, option in ipairs(expect.options) do
    if option.type == "number" and option.name ~= "fps" then
      declared[#declared + 1] = util.merge(option, { optional = true })
    end
  end
  for _, option in ipairs(dense_checks.LIMITS) do
    declared[#declared + 1] = util.merge(option, { optional = true })
  end
  return op.check(place, declared, value, path .. ".")
end)

local EXPECT = limits("expect", {
  doc = "Limits to check: those of `tousle.expect`, and those of the dense hair. Set one to "
    .. "false to turn it off.",
})

local cards = op.value("cards", "cards", { doc = "Cards that follow the guides." })

---@type tousle.Option[]
options.RIG = {
  op.text("name", { doc = "The rig's name, when rigs are given as a list to keep their order." }),
  op.value("guides", "hair", { required = true, doc = "The strands that are simulated." }),
  op.value("hair", "hair", { doc = "Dense hair that follows the guides." }),
  cards,
  op.value("mesh", "mesh", { doc = "A mesh that follows the guides." }),
  op.value("props", "mesh", { doc = "Instances that the guides wear, such as a style's `props`." }),
  typed(
    "finish",
    "function",
    { doc = "A function that takes the moving dense hair and returns the hair to deliver." }
  ),
  op.text("character", { doc = "The character that wears this rig, in shots that have several." }),
  op.boolean("enabled", { default = true, doc = "False leaves it out of every shot." }),
  typed(
    "preset",
    "string table boolean",
    { default = "Medium", doc = "The preset to use in shots that do not name one." }
  ),
  typed("options", "table", { doc = "Options of `simulate` that override those of the preset." }),
  typed("against", "string table boolean", {
    doc = "The names of rigs that it keeps out of; true for those before it on its character, and "
      .. "false for none. If absent, those on its character that have longer hair.",
  }),
  EXPECT,
}

options.FIXES = op.list("fixes", typed("fix", "function", {}), {})

local BODY = typed("body", "string table", {
  doc = "The body: a moving mesh, a name in `bodies`, or a clip of the rig's own mesh. "
    .. "For several characters, give a table of these by character.",
})
local CAMERA = typed("camera", "string table", {
  doc = "A name in `cameras`, a view, a scene file, `{ file, ... }` with the options of "
    .. "`tousle.camera`, or `{ position, target, up, fov, view, zoom, framing }`.",
})
local PREROLL = util.merge(named(solver.SHOT, "preroll"))
PREROLL.default = nil

---What a sequence may set for all its shots.
---@type tousle.Option[]
options.SHARED = {
  BODY,
  CAMERA,
  util.merge(blur.OPTION, { doc = "Motion blur in playblasts and wedges, as for `render`." }),
  handles(
    "handles",
    { doc = "The number of extra frames at each end of a shot, or { before, after }." }
  ),
  PREROLL,
  typed("wind", "string table boolean", { doc = "A name in `winds`, or as for `simulate`." }),
}

---@type tousle.Option[]
options.SETTINGS = joined(options.SHARED, {
  save.TIMING[1],
  op.integer("clip_start", { min = -1e7, max = 1e7, doc = "The frame at which the clip starts." }),
  op.boolean("loop", { doc = "Repeat the clip, instead of holding its ends." }),
  solvers(named(solver.PHYSICS, "grabs")),
  solvers(named(solver.PHYSICS, "colliders")),
  solvers(named(solver.SHOT, "teleports")),
  typed(
    "continues",
    "string boolean",
    { doc = "An earlier shot whose hair this one continues from; true means the previous shot." }
  ),
  typed("presets", "table", { doc = 'By rig: a preset\'s name, a table of options, or "off".' }),
  typed(
    "fixes",
    "table",
    { doc = "For each rig, functions that take the simulated guides and return corrected ones." }
  ),
  EXPECT,
})

---@type tousle.Option[]
options.SHOT =
  joined({ op.text("name", { required = true, doc = "The shot's name." }) }, options.SETTINGS)

---@param sequence tousle.Sequence
---@param kind string
---@param shelf string
---@return tousle.Index
local function shelf_of(sequence, kind, shelf)
  local key = shelf .. "_index"
  sequence[key] = sequence[key] or names.index(kind, sequence.options[shelf])
  return sequence[key]
end

---@param sequence tousle.Sequence
---@param value any
---@param place tousle.Place
---@return tousle.Value|string a mesh, or a clip
local function one_body(sequence, value, place)
  if type(value) == "string" then
    local bodies = shelf_of(sequence, "body", "bodies")
    if #bodies.items == 0 or (not bodies:get(value) and value:find("%.%a%w+$")) then
      return value
    end
    value = bodies:find(value, place).value
  end
  if type(value) == "string" then return value end
  return op.check_one(op.value("body", "mesh", {}), value, "body", place)
end

---The settings that may be given by name, each with the function that resolves and checks it.
---@type table<string, fun(sequence: tousle.Sequence, value: any, place: tousle.Place): any>
options.SHELVES = {
  body = function(sequence, value, place)
    if not util.is_plain(value) then return one_body(sequence, value, place) end
    local cast, bodies = {}, {}
    for _, rig in ipairs(sequence.rigs) do
      if rig.character then cast[rig.character] = true end
    end
    local characters = names.index("character", cast)
    for _, name in ipairs(util.sorted_keys(value)) do
      bodies[characters:find(name, place).name] = one_body(sequence, value[name], place)
    end
    return bodies
  end,
  wind = function(sequence, value, place)
    if type(value) == "string" then
      value = shelf_of(sequence, "wind", "winds"):find(value, place).value
    end
    op.check_one(named(solver.PHYSICS, "wind"), value, "wind", place)
    return value
  end,
  camera = function(sequence, value, place)
    if type(value) == "string" then
      local cameras = shelf_of(sequence, "camera", "cameras")
      local is_view = not cameras:get(value) and camera.VIEWS[value:lower()]
      local is_file = not cameras:get(value) and value:find("%.%a%w+$")
      value = (is_view or is_file) and value or cameras:find(value, place).value
    end
    if type(value) == "string" and not camera.VIEWS[value:lower()] and value:find("%.") then
      value = { file = value }
    end
    if util.is_plain(value) and value.file then return shot_camera.of_file(value, place) end
    if not util.is_plain(value) then value = { view = value } end
    local declared = { util.unpack(named(camera.options, "camera").options) }
    for _, option in ipairs(camera.options) do
      if option.name ~= "camera" then declared[#declared + 1] = option end
    end
    local own = op.check(place, declared, value, "camera.")
    return {
      view = own.view,
      framing = own.framing,
      zoom = own.zoom,
      camera = { position = own.position, target = own.target, up = own.up, fov = own.fov },
    }
  end,
}

local recipe = op.type("recipe", function(_, value, _, place)
  if util.is_plain(value) then return { name = "recipe", value = value } end
  return { name = tostring(value):lower(), value = library.load("recipes", value, place) }
end)

options.DELIVERY = op.group("deliver", {
  recipe("recipe", { doc = "A recipe of `export`; .tousle files if absent." }),
  op.choice("as", { "hair", "guides", "both" }, {
    default = "hair",
    doc = "Whether to deliver what follows the guides, the guides themselves, or both.",
  }),
  op.text("folder", {
    doc = "The name of the delivery's folder inside each shot's folder; the recipe's name "
      .. "if absent.",
  }),
}, {})

---@type tousle.Option[]
options.SEQUENCE = joined({
  typed("rigs", "table", { required = true, doc = "The rigs, by name or in a list." }),
  typed("shots", "string table", { required = true, doc = "A list of shots, or a CSV file." }),
  save.TIMING[2],
  save.TIMING[3],
  typed("bodies", "table", { doc = "Moving meshes, by the names that shots use." }),
  typed("cameras", "table", { doc = "Cameras, by the names that shots use." }),
  typed("winds", "table", { doc = "Winds, by the names that shots use." }),
  EXPECT,
  op.integer("checked_hairs", {
    default = 5000,
    min = 1,
    max = 1e9,
    optional = true,
    doc = "About how many of each rig's dense hairs the review measures; false measures all.",
  }),
  op.list("deliver", options.DELIVERY, { default = { {} }, doc = "How each shot is delivered." }),
  util.merge(
    named(render.options, "size"),
    { default = { 640, 480 }, doc = "Width and height of each playblast, in pixels." }
  ),
}, options.SHARED)

return options
