-- The `cards` part of a recipe: a folder of meshes, maps and shaders that an engine can take as it is.

local core = require "tousle.native"
local description = require "tousle.game.description"
local errors = require "tousle.errors"
local fbx = require "tousle.game.fbx"
local gltf = require "tousle.game.gltf"
local godot = require "tousle.game.godot"
local graph = require "tousle.graph"
local model = require "tousle.game.model"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local save = require "tousle.io.save"
local script = require "tousle.script"
local skin = require "tousle.game.skin"
local task = require "tousle.graph.task"
local templates = require "tousle.game.templates"
local util = require "tousle.util"

local delivery = {}

local SHEETS = { "color", "normal", "flow", "data", "anisotropy" }
local ENCODERS = { glb = gltf.encode, fbx = fbx.encode }
local HEAD_OF_HAIR = 1000 -- strands, from which a recipe that writes strands makes cards too
local BUDGET = op.integer("triangles", { min = 2, max = 500000 })

delivery.RECIPE = op.group("cards", {
  op.choice(
    "format",
    { "glb", "obj", "usda" },
    { default = "glb", doc = "The file format. Only glb holds a skin and motion." }
  ),
  op.boolean("fbx", { default = false, doc = "Write each glb as FBX too." }),
  op.boolean("embed", {
    default = false,
    doc = "Whether each level holds its own copy of the maps, and does not refer to their files.",
  }),
  op.boolean("godot", {
    default = false,
    doc = "Write a Godot scene and import settings. They need glb, and Godot's three `shaders`.",
  }),
  op.list(
    "levels",
    BUDGET,
    { required = true, doc = "The triangle budget of each level of detail, largest first." }
  ),
  op.list("tiers", BUDGET, { doc = "Cards made from hair have three tiers, with these budgets." }),
  op.integer("tier", { default = 3, min = 1, max = 3, doc = "The tier to write." }),
  op.boolean("decimate", {
    default = true,
    doc = "Whether to decimate cards that are over the first budget. With false they are an "
      .. "error.",
  }),
  op.integer(
    "atlas",
    { default = 2048, min = 128, max = 4096, doc = "The largest size of the maps." }
  ),
  op.integer(
    "bones",
    { default = 0, min = 0, max = 1000, doc = "The most bones to make; 0 for none." }
  ),
  op.boolean("springs", { default = false, doc = "Write spring bones." }),
  op.boolean(
    "loop",
    { default = true, doc = "Make the clip that `frames` writes end as it starts." }
  ),
  op.number("most_bare", {
    default = 0.02,
    min = 0,
    max = 1,
    doc = "The largest share of the scalp that may show. More is an error.",
  }),
  op.number("most_cap_only", {
    default = 0.6,
    min = 0,
    max = 1,
    doc = "The largest share of the scalp that may be covered only by the cap. More is an "
      .. "error.",
  }),
  op.list(
    "shaders",
    op.text("file", {}),
    { default = {}, doc = "The shader templates to write, by their names in a `shaders` folder." }
  ),
  op.text("note", { doc = "How to import the cards." }),
  util.unpack(model.SHARED),
}, { doc = "How to write game hair: the scene's cards, or else cards made from its hair." })

---@param member { value: tousle.Value }
---@return boolean
local function is_prop(member)
  return member.value._node.type == "mesh"
    and graph.upstream(member.value._node, function(node)
        return node.type == "hair"
      end)
      ~= nil
end

---@param node tousle.Node
---@return tousle.Node? the last simulation that it is made from
local function simulation_in(node)
  if node.run or node.baked then return node end
  for _, input in ipairs(node.animated and node.inputs or {}) do
    local found = simulation_in(input)
    if found then return found end
  end
end

---What the scene's hair really does: the guides that it follows, with any blends and fixes.
---@param members { value: tousle.Value }[]
---@return tousle.Value?
local function real_motion(members)
  local found
  for _, member in ipairs(members) do
    local simulated = simulation_in(member.value._node)
    local follow = simulated and graph.upstream(member.value._node, "follow")
    if follow and simulation_in(follow.inputs[2]) == simulated then
      return follow.inputs[2].value
    end
    found = found or simulated and simulated.value
  end
  return found
end

---Several sets of hair share the budget as named layers, by the square root of their length.
---@param hair { name: string, value: tousle.Value }[]
---@param body? tousle.Value
---@param recipe table
---@return tousle.Value
local function make_cards(hair, body, recipe)
  local shares, total = {}, 0
  for index, member in ipairs(hair) do
    shares[index] = math.sqrt(member.value:stats().length.total) + 1e-9
    total = total + shares[index]
  end
  local layers = util.map(hair, function(member, index)
    local function share(budget, tier)
      return math.max(math.floor(budget * (shares[index] / total)), 20 * (tier or 0), 2)
    end
    return member.value:cards {
      triangles = not recipe.tiers and share(recipe.levels[1]) or nil,
      tiers = recipe.tiers and util.map(recipe.tiers, share),
      layer = #hair > 1 and member.name:gsub("[^%w_]", "_"):sub(1, 40) or nil,
      body = not member.value._node.body and body or nil,
      resolution = recipe.atlas,
    }
  end)
  return #layers == 1 and layers[1] or layers[1]:merge { util.unpack(layers, 2) }
end

---@param members { name: string, value: tousle.Value }[]
---@param recipe table the whole recipe
---@return { name: string, value: tousle.Value }[]
local function cards_in(members, recipe)
  local found, strands = { cards = {}, hair = {}, guides = {}, mesh = {} }, 0
  for _, member in ipairs(members) do
    local kind = member.value._node.type
    if kind == "hair" then
      member = { name = member.name, value = member.value:rest() }
      strands = math.max(strands, member.value:count())
      kind = member.name:find("guides$") and "guides" or kind
    end
    table.insert(not is_prop(member) and found[kind] or {}, member)
  end
  if #found.cards > 0 or strands < (recipe.still and HEAD_OF_HAIR or 1) then return found.cards end
  local body = #found.mesh == 1 and found.mesh[1].value or nil
  return {
    {
      name = "hair",
      value = make_cards(found.hair[1] and found.hair or found.guides, body, recipe.cards),
    },
  }
end

---Whether some cards are a beard or the like, on a character whose skin can move them.
---@param cards tousle.Value
---@param place tousle.Place
---@return boolean
local function needs_skin(cards, place)
  local data, wearer = graph.data(cards._node), skin.wearer(cards._node.body, place)
  local spines, riding = core.cards_spines(data), {}
  for index, rides in ipairs(wearer.motion and wearer:riders(spines, core.cards_rig(data)) or {}) do
    riding[spines[index].layer] = rides and riding[spines[index].layer] ~= false
  end
  for _, rides in pairs(riding) do
    if rides then return true end
  end
  return false
end

---One value of cards, and all that is made from it.
---@class tousle.CardSet
---@field member { name: string, value: tousle.Value }
---@field stem string
---@field prefix string of the files that only the first set may have plain
---@field place tousle.Place
---@field cards tousle.Value the first level
---@field notes string[]
---@field sway table what `cards:swaying()` gives
---@field levels table[] deliveries, each with its `model`
---@field props table[] likewise
---@field maps table<string, string> the name of each map's file

---@param set tousle.CardSet
---@param recipe table
local function fit_budget(set, recipe)
  local cards, budget = set.member.value:rest():select { tier = recipe.tier }, recipe.levels[1]
  local stats = cards:stats()
  if stats.triangles == 0 then
    errors.raise(set.place, "has no cards in tier %d; check its layers and masks", recipe.tier)
  elseif stats.triangles > budget and not recipe.decimate then
    errors.raise(set.place, "has %d triangles, and the budget is %d", stats.triangles, budget)
  elseif stats.bones > recipe.bones then
    errors.raise(set.place, "has %d bones, and the budget is %d", stats.bones, recipe.bones)
  end
  if stats.atlas > recipe.atlas then
    cards = cards:texture(cards:atlas():shrink { size = recipe.atlas })
  end
  if stats.triangles > budget then
    cards = cards:decimate { triangles = budget }
    table.insert(set.notes, ("decimated from %s"):format(util.thousands(stats.triangles)))
  end
  set.cards = cards
end

---@param set tousle.CardSet
---@param recipe table
---@param motion? tousle.Value
local function add_rig(set, recipe, motion)
  local cards, notes = set.cards, set.notes
  if cards:stats().bones == 0 then
    -- Merging drops the bones of cards, so any that the script asked for are laid again.
    local asked = (graph.upstream(cards._node, "bones") or {}).options
    if asked or recipe.bones >= 2 or needs_skin(cards, set.place) then
      local count = math.min(recipe.bones, asked and asked.count or math.huge)
      cards = cards:bones(util.merge(asked or {}, { count = count }))
    end
  end
  local rig = cards:rig()
  if rig.chains[1] and recipe.springs and not rig.chains[1][1].stiffness then
    cards = cards:springs { fit = motion }
  end
  set.cards, rig = cards, cards:rig()
  notes[#notes + 1] = rig.chains[1] and ("%d bones"):format(cards:stats().bones)
  notes[#notes + 1] = rig.error
    and ("springs fitted to %.1f mm (the format's defaults: %.1f mm)"):format(
      rig.error * 1000,
      rig.default_error * 1000
    )
end

---@param set tousle.CardSet
---@param motion? tousle.Value
local function add_sway(set, motion)
  local sway = set.member.value:swaying()
  if not sway then
    sway = set.cards:sway({ fit = motion }):swaying()
    -- Such a fit would switch the sway off for every other clip too.
    if sway.error and sway.error > 0.97 * sway.still_error then
      sway = set.cards:sway({}):swaying()
      table.insert(set.notes, "default sway, as none fits this take")
    end
  end
  set.sway = sway
  set.notes[#set.notes + 1] = sway.error
    and ("sway fitted to %.1f mm (with none: %.1f mm)"):format(
      sway.error * 1000,
      sway.still_error * 1000
    )
end

---@param options table
---@param name string
---@return string
local function path_of(options, name)
  return paths.tidy(options.out):gsub("/+$", "") .. "/" .. name
end

---@param set tousle.CardSet
---@param index integer
---@param options table
---@param motion? tousle.Value
local function add_level(set, index, options, motion)
  local recipe, notes = options.recipe.cards, index == 1 and set.notes or {}
  local budget, first = recipe.levels[index], set.levels[1]
  local level = first and set.cards:decimate { triangles = budget } or set.cards
  local stats = level:stats()
  if stats.bare > recipe.most_bare or stats.cap_only > recipe.most_cap_only then
    errors.raise(
      set.place,
      "%d triangles cannot cover the scalp: %.0f%% of it is bare, and %.0f%% has only the cap; raise the budget",
      budget,
      100 * stats.bare,
      100 * stats.cap_only
    )
  end
  local given, value = util.merge(recipe, { clip = "hair", fps = options.fps }), level
  given.like = first and first.model
  if options.frames and motion and ENCODERS[recipe.format] and stats.bones > 0 then
    value, given.times = level:follow(motion), {}
    for frame = options.frames[1], options.frames[2] do
      table.insert(given.times, frame / options.fps)
    end
    table.insert(notes, ("a clip of frames %d to %d"):format(util.unpack(options.frames)))
  elseif options.frames and not first then
    table.insert(notes, "no clip, which needs a simulation, bones and glb")
  end
  local name = ("%s%s.%s"):format(set.stem, first and "_lod" .. index - 1 or "", recipe.format)
  set.levels[index] = {
    name = set.member.name,
    value = level,
    model = model.of(value, given, set.place),
    path = path_of(options, name),
    faces = stats.triangles,
    notes = notes,
  }
end

---A stem for a member's files that no other has.
---@param name string
---@param owners table<string, string> the members that have files already, by stem
---@param place tousle.Place
---@return string
local function claim(name, owners, place)
  local stem = paths.stem(name)
  if owners[stem:lower()] then
    errors.raise(place, "'%s' and '%s' would share a file; rename one", owners[stem:lower()], name)
  end
  owners[stem:lower()] = name
  return stem
end

---A file for instances, beside the levels of the cards that they ride on.
---@param set tousle.CardSet
---@param member { name: string, value: tousle.Value }
---@param stem string
---@param options table
local function add_prop(set, member, stem, options)
  local mesh = member.value:rest()
  table.insert(set.props, {
    name = member.name,
    value = mesh,
    model = model.of_prop(set.levels[1].model, mesh, "props"),
    path = path_of(options, stem .. "." .. options.recipe.cards.format),
    faces = mesh:stats().triangles,
    notes = { "props, outside the budget" },
  })
end

---@param set tousle.CardSet
---@param about table its description
---@param recipe table
---@return string
local function import_note(set, about, recipe)
  local lines = {
    "Hair cards from Tousle: metres, Y up, facing +Z.",
    ("They stand where the character does at rest, and move with its joint '%s'."):format(
      about.joint
    ),
    "",
  }
  for _, level in ipairs(description.files(set)) do
    local notes =
      table.concat({ util.thousands(level.faces) .. " triangles", util.unpack(level.notes) }, "; ")
    lines[#lines + 1] = ("%s: %s"):format(paths.base(level.path), notes)
  end
  lines[#lines + 1] = ([[

Keep the maps beside the meshes, which share them.
_color.png       sRGB, to multiply by the tint and the vertex's colour; alpha is coverage, so blend or dither it
_normal.png      linear, green up
_flow.png        linear: red and green point to the tip
_data.png        linear: depth, root-to-tip, id and occlusion
_anisotropy.png  linear: the flow as glTF's own material takes it

Tint (linear): %.4f %.4f %.4f. Draw both sides, and do not turn the normal over on the back.
The second UV set holds the sway's strength and timing; do not replace it with lightmap UVs.
]]):format(util.unpack(about.materials[1].tint))
  return table.concat(lines, "\n") .. (recipe.note and "\n" .. recipe.note .. "\n" or "")
end

---The small files of a set, by name.
---@param set tousle.CardSet
---@param options table
---@return table<string, string>
local function texts_of(set, options)
  local recipe = options.recipe.cards
  local about = description.of(set, recipe)
  local texts = { [set.prefix .. "IMPORT.txt"] = import_note(set, about, recipe) }
  for _, name in ipairs(recipe.shaders) do
    texts[set.prefix .. paths.base(name)] = templates.fill(name, set.sway, about, set.place)
  end
  if not recipe.godot or recipe.format ~= "glb" then return texts end
  texts[set.stem .. ".tscn"] = godot.scene(set, about)
  for name, text in pairs(godot.import_settings(set)) do
    -- Godot adds an id to these, and its user may have changed them.
    texts[name] = not core.stat(path_of(options, name)) and text or nil
  end
  return texts
end

---The work of writing a set, in stages.
---@param stages table[] to add to
---@param set tousle.CardSet
---@param texts table<string, string>
---@param options table
---@param files tousle.Batch
---@param written tousle.Delivery[] to add to
local function plan_files(stages, set, texts, options, files, written)
  local recipe = options.recipe.cards
  local given = { alpha = recipe.alpha, maps = not recipe.embed and set.maps or nil }
  local function put(path, text)
    local file = files:stage { path = path, label = path }
    task.await(core.write_text { path = file.path, text = text }, file)
  end
  local function stage(path, weight, work)
    stages[#stages + 1] = { label = "writing " .. paths.base(path), weight = weight, work = work }
  end
  for _, sheet in ipairs(util.sorted_keys(set.maps)) do
    stage(set.maps[sheet], 2, function()
      put(
        path_of(options, set.maps[sheet]),
        model.picture(set.levels[1].model.cards, sheet, set.place)
      )
    end)
  end
  for _, format in ipairs { recipe.format, recipe.fbx and recipe.format == "glb" and "fbx" or nil } do
    for _, level in ipairs(description.files(set)) do
      local path, encode = level.path:gsub("%w+$", format), ENCODERS[format]
      local file = { name = level.name, value = level.value, path = path, faces = level.faces }
      file.notes = format == recipe.format and level.notes or {}
      table.insert(written, file)
      stage(path, 1, function()
        if encode then
          put(path, encode(level.model, given, set.place))
        else
          save.write(level.value, path, {}, files)
        end
        file.bytes = select(3, core.stat(files:stage({ path = path }).path))
      end)
    end
  end
  stage("IMPORT.txt", 0.1, function()
    for _, name in ipairs(util.sorted_keys(texts)) do
      put(path_of(options, name), texts[name])
    end
  end)
end

---@param scene any
---@param place tousle.Place
---@return boolean
function delivery.has_hair(scene, place)
  for _, member in ipairs(script.members(scene, place)) do
    if member.value._node.type == "hair" then return true end
  end
  return false
end

---@param members { name: string, value: tousle.Value }[]
---@param options table
---@param place tousle.Place
---@return tousle.CardSet[]
local function make_sets(members, options, place)
  local recipe, motion, owners, stages = options.recipe.cards, real_motion(members), {}, {}
  local function stage(label, weight, work, ...)
    local arguments = { ... }
    stages[#stages + 1] = {
      label = label,
      weight = weight,
      work = function()
        work(util.unpack(arguments, 1, 4))
      end,
    }
  end
  local sets = util.map(cards_in(members, options.recipe), function(member, index)
    local set = { member = member, stem = claim(member.name, owners, place), maps = {} }
    set.notes, set.levels, set.props, set.prefix = {}, {}, {}, index > 1 and set.stem .. "/" or ""
    set.place = { where = place.where, label = member.name }
    for _, sheet in ipairs(SHEETS) do
      set.maps[sheet] = ("%s_%s.png"):format(set.stem, sheet)
    end
    stage(member.name .. ": cards", 10, fit_budget, set, recipe)
    stage(member.name .. ": bones", motion and 4 or 1, add_rig, set, recipe, motion)
    stage(member.name .. ": sway", motion and 2 or 0.1, add_sway, set, motion)
    for level = 1, #recipe.levels do
      stage(("%s: level %d"):format(member.name, level), 2, add_level, set, level, options, motion)
    end
    return set
  end)
  for _, member in ipairs(sets[1] and members or {}) do
    -- In a format with no skin, props go with any strands.
    if is_prop(member) and (ENCODERS[recipe.format] or not options.recipe.still) then
      stage(member.name, 1, add_prop, sets[1], member, claim(member.name, owners, place), options)
    end
  end
  task.stages(stages)
  return sets
end

---Makes and checks everything, and returns a function that writes it and lists the meshes. Where
---strands are written too, cards that fail are left out with a warning.
---@param scene any
---@param options table those of `export`
---@param place tousle.Place
---@return (fun(files: tousle.Batch): tousle.Delivery[])? nil if there are no cards to write
function delivery.plan(scene, options, place)
  local members, texts = script.members(scene == nil and {} or scene, place), {}
  local ok, sets = pcall(task.finish, function()
    return util.map(make_sets(members, options, place), function(set)
      texts[set] = texts_of(set, options)
      return set
    end)
  end)
  if not ok then
    local optional = options.recipe.still and delivery.has_hair(scene, place)
    if not optional or type(sets) ~= "string" or sets:find("interrupted$") then error(sets, 0) end
    errors.warn(place, "only the strands are written, as the cards failed: " .. sets)
  end
  if not (ok and sets[1]) then return nil end
  return function(files)
    local written, stages = {}, {}
    for _, set in ipairs(sets) do
      plan_files(stages, set, texts[set], options, files, written)
    end
    task.finish(function()
      task.stages(stages)
    end)
    return written
  end
end

return delivery
