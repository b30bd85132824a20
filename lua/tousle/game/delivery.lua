-- The `cards` part of a recipe: a folder of meshes, maps and shaders that an engine can take as it is.

local atlas = require "tousle.ops.cards.atlas"
local core = require "tousle.native"
local errors = require "tousle.errors"
local gltf = require "tousle.game.gltf"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local save = require "tousle.io.save"
local script = require "tousle.script"
local skeleton = require "tousle.game.skeleton"
local task = require "tousle.graph.task"
local templates = require "tousle.game.templates"
local util = require "tousle.util"

local delivery = {}

local SHEETS = { "color", "normal", "flow", "data" }
local HEAD_OF_HAIR = 1000 -- strands, from which a recipe that writes strands makes cards too
local BUDGET = op.integer("triangles", { min = 2, max = 500000 })

delivery.RECIPE = op.group("cards", {
  op.choice(
    "format",
    { "glb", "obj", "usda" },
    { default = "glb", doc = "The file format. Only glb holds motion data." }
  ),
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
  gltf.options[1],
  gltf.options[2],
}, { doc = "How to write game hair: the scene's cards, or else cards made from its hair." })

local carrying = op.define {
  name = "carrying",
  doc = "Cards that lend their bones to a prop.",
  input = { "cards", "mesh" },
  hidden = true,
  keeps = { "data" },
  prepare = function(node)
    node.prop = node.inputs[2]
  end,
  passes = function(node, seconds)
    return node.inputs[1], seconds
  end,
}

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
  local shares, total, textures = {}, 0, atlas.call { size = recipe.atlas }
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
      atlas = textures,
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

---@param cards tousle.Value at rest
---@param recipe table
---@param motion? tousle.Value
---@param notes string[]
---@param place tousle.Place
---@return tousle.Value
local function first_level(cards, recipe, motion, notes, place)
  local stats, budget = cards:stats(), recipe.levels[1]
  if stats.triangles == 0 then
    errors.raise(place, "has no cards in tier %d; check its layers and masks", recipe.tier)
  end
  if stats.triangles > budget then
    if not recipe.decimate then
      errors.raise(place, "has %d triangles, and the budget is %d", stats.triangles, budget)
    end
    cards, notes[#notes + 1] =
      cards:decimate { triangles = budget },
      ("decimated from %s"):format(util.thousands(stats.triangles))
  end
  if stats.bones > recipe.bones then
    errors.raise(place, "has %d bones, and the budget is %d", stats.bones, recipe.bones)
  end
  if stats.bones == 0 and recipe.bones >= 2 then cards = cards:bones { count = recipe.bones } end
  local rig = cards:rig()
  if rig.chains[1] and recipe.springs and not rig.chains[1][1].stiffness then
    cards = cards:springs { fit = motion }
  end
  rig = cards:rig()
  notes[#notes + 1] = rig.chains[1] and ("%d bones"):format(cards:stats().bones)
  notes[#notes + 1] = rig.error
    and ("springs fitted to %.1f mm (the format's defaults: %.1f mm)"):format(
      rig.error * 1000,
      rig.default_error * 1000
    )
  return cards
end

---@param member { name: string, value: tousle.Value }
---@param options table
---@param motion? tousle.Value
---@param place tousle.Place
---@return table
local function plan_set(member, options, motion, place)
  local recipe, notes = options.recipe.cards, {}
  local cards = member.value:rest():select { tier = recipe.tier }
  if cards:stats().atlas > recipe.atlas then
    cards = cards:texture(cards:atlas():shrink { size = recipe.atlas })
  end
  cards = first_level(cards, recipe, motion, notes, place)
  local set = { stem = member.name:gsub("[%c/\\#]", "_"):gsub("^%.", "_"), levels = {} }
  set.sway = member.value:swaying()
  if not set.sway then
    set.sway = cards:sway({ fit = motion }):swaying()
    -- Such a fit would switch the sway off for every other clip too.
    if set.sway.error and set.sway.error > 0.97 * set.sway.still_error then
      set.sway, notes[#notes + 1] = cards:sway({}):swaying(), "default sway, as none fits this take"
    end
  end
  notes[#notes + 1] = set.sway.error
    and ("sway fitted to %.1f mm (with none: %.1f mm)"):format(
      set.sway.error * 1000,
      set.sway.still_error * 1000
    )
  if options.frames and not (motion and recipe.format == "glb" and cards:stats().bones > 0) then
    notes[#notes + 1] = "no clip, which needs a simulation, bones and glb"
    motion = nil
  end
  for index, budget in ipairs(recipe.levels) do
    local level = index == 1 and cards or cards:decimate { triangles = budget }
    local stats = level:stats()
    if stats.bare > recipe.most_bare or stats.cap_only > recipe.most_cap_only then
      errors.raise(
        place,
        "%d triangles cannot cover the scalp: %.0f%% of it is bare, and %.0f%% has only the cap; raise the budget",
        budget,
        100 * stats.bare,
        100 * stats.cap_only
      )
    end
    set.levels[index] = {
      name = member.name,
      value = level,
      motion = options.frames and motion,
      path = ("%s/%s%s.%s"):format(
        options.out:gsub("/+$", ""),
        set.stem,
        index > 1 and "_lod" .. index - 1 or "",
        recipe.format
      ),
      faces = stats.triangles,
      notes = index == 1 and notes or {},
    }
  end
  local data = graph.data(cards._node)
  set.data, set.tint = data, select(2, gltf.colors(data, recipe.vertex_color, place))
  local bones = skeleton.of(cards._node, cards:rig(), place)
  set.joint = bones.joints[bones.head].name
  set.shaders = util.map(recipe.shaders, function(name)
    return { name = paths.base(name), text = templates.fill(name, set, place) }
  end)
  return set
end

---Adds a file for instances, beside the levels of the cards that they ride on.
---@param set table
---@param member { name: string, value: tousle.Value }
---@param options table
---@param owners table<string, string> the members that have files already, by stem
---@param place tousle.Place
local function add_prop(set, member, options, owners, place)
  local stem, format =
    member.name:gsub("[%c/\\#]", "_"):gsub("^%.", "_"), options.recipe.cards.format
  if format ~= "glb" and options.recipe.still then return end -- it goes with the strands
  if owners[stem:lower()] then
    errors.raise(
      place,
      "'%s' and '%s' would share a file; rename one",
      owners[stem:lower()],
      member.name
    )
  end
  owners[stem:lower()] = member.name
  local first, mesh = set.levels[1], member.value:rest()
  table.insert(set.levels, {
    name = member.name,
    value = format == "glb" and carrying.call(first.value, mesh) or mesh,
    motion = first.motion,
    path = ("%s/%s.%s"):format(options.out:gsub("/+$", ""), stem, format),
    faces = mesh:stats().triangles,
    notes = { "props, outside the budget" },
  })
end

---@param set table
---@param recipe table
---@return string
local function import_note(set, recipe)
  local lines = {
    "Hair cards from Tousle: metres, Y up, facing +Z.",
    ("They stand where the character does at rest, and move with its joint '%s'."):format(
      set.joint
    ),
    "",
  }
  for _, level in ipairs(set.levels) do
    local notes =
      table.concat({ util.thousands(level.faces) .. " triangles", util.unpack(level.notes) }, "; ")
    lines[#lines + 1] = ("%s: %s"):format(paths.base(level.path), notes)
  end
  lines[#lines + 1] = ([[

_color.png   sRGB grey, to multiply by the tint; alpha, to test at 0.5. Plain mipmaps keep its coverage.
_normal.png  linear, green up
_flow.png    linear: red and green point to the tip
_data.png    linear: depth, root-to-tip, id and occlusion

Tint (linear): %.4f %.4f %.4f. Draw both sides, and do not turn the normal over on the back.
The second UV set holds the sway's strength and timing; do not replace it with lightmap UVs.
]]):format(util.unpack(set.tint))
  return table.concat(lines, "\n") .. (recipe.note and "\n" .. recipe.note .. "\n" or "")
end

---@param set table
---@param options table
---@param prefix string of the files that only the first set may have plain
---@param files tousle.Batch
local function write_set(set, options, prefix, files)
  local recipe = options.recipe.cards
  local function put(name, text)
    local path = options.out:gsub("/+$", "") .. "/" .. name
    local file = files:stage { path = path, label = path }
    task.await(core.write_text { path = file.path, text = text }, file)
  end
  for _, level in ipairs(set.levels) do
    local given = recipe.format == "glb"
        and { alpha = recipe.alpha, vertex_color = recipe.vertex_color }
      or {}
    if level.motion then
      given.frames, given.fps, given.loop = options.frames, options.fps, recipe.loop
      table.insert(level.notes, ("a clip of frames %d to %d"):format(util.unpack(options.frames)))
    end
    save.write(
      level.motion and level.value:follow(level.motion) or level.value,
      level.path,
      given,
      files
    )
    level.bytes = select(3, core.stat(files:stage({ path = level.path }).path))
  end
  for _, sheet in ipairs(SHEETS) do
    put(("%s_%s.png"):format(set.stem, sheet), gltf.picture(set.data, sheet, { label = set.stem }))
  end
  for _, shader in ipairs(set.shaders) do
    put(prefix .. shader.name, shader.text)
  end
  put(prefix .. "IMPORT.txt", import_note(set, recipe))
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

---Makes and checks everything, and returns a function that writes it and lists the meshes.
---@param scene any
---@param options table those of `export`
---@param place tousle.Place
---@return (fun(files: tousle.Batch): tousle.Delivery[])? nil if there are no cards to write
function delivery.plan(scene, options, place)
  local members = script.members(scene == nil and {} or scene, place)
  local motion, owners = real_motion(members), {}
  local sets = task.finish(function()
    return util.map(cards_in(members, options.recipe), function(member)
      local set = plan_set(member, options, motion, { where = place.where, label = member.name })
      if owners[set.stem:lower()] then
        errors.raise(
          place,
          "'%s' and '%s' would share a file; rename one",
          owners[set.stem:lower()],
          member.name
        )
      end
      owners[set.stem:lower()] = member.name
      return set
    end)
  end)
  for _, member in ipairs(sets[1] and members or {}) do
    if is_prop(member) then add_prop(sets[1], member, options, owners, place) end
  end
  return sets[1]
    and function(files)
      local written = {}
      for index, set in ipairs(sets) do
        task.finish(function()
          write_set(set, options, index > 1 and set.stem .. "/" or "", files)
        end)
        for _, level in ipairs(set.levels) do
          written[#written + 1] = level
        end
      end
      return written
    end
end

return delivery
