-- The Character step: how its file is read. Confirming a draft saves it as a project.

local browser = require "viewer.ui.browser"
local files = require "viewer.ui.files"
local formats = require "tousle.io.formats"
local paths = require "tousle.paths"
local project = require "tousle.cli.project"
local space = require "tousle.io.space"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local UNITS, AXES = { "m", "dm", "cm", "mm", "in" }, { "x", "y", "z", "-x", "-y", "-z" }

---@param app viewer.App
---@param changes table options of `tousle.mesh`; false leaves one out
local function reread(app, changes)
  local session = app.session
  local read = util.merge(assert(session.project.setup).read or {})
  for name, value in pairs(changes) do
    read[name] = value or nil
  end
  if changes.parts == nil then files.forget_landmarks(session) end
  session.project:change { read = read }
  session:find("all")
end

---A row of equal buttons. Returns the word of the one that was pressed.
---@param name string
---@param tip string
---@param words string[]
---@param current any
---@param spell? fun(word: string): string
---@return string?
local function choose(name, tip, words, current, spell)
  widgets.field(name, tip)
  ui.push_id(name)
  local width, chosen = math.floor((ui.room() + 2) / #words) - 2, nil
  for index, word in ipairs(words) do
    if index > 1 then ui.same_line(0, 2) end
    if widgets.segment(spell and spell(word) or word, word == current, width) then chosen = word end
  end
  ui.pop_id()
  return chosen ~= current and chosen or nil
end

---@param app viewer.App
---@param read table
local function draw_space(app, read)
  local unit = choose("unit", "What a length of 1 means in the file", UNITS, read.unit)
  if unit then reread(app, { unit = unit }) end
  local own, item = app:memory("character"), app:drawn()[1]
  local metres = space.UNITS[read.unit] or tonumber(read.unit or "")
  local height = item and item.box.max[2] - item.box.min[2]
  if metres and height and height > 0 then
    widgets.field(
      "height",
      "From its lowest point to its highest. Drag this, or double-click to type."
    )
    own.height = ui.drag("##height", own.height or (100 * height), height / 4, 1, " cm")
      or own.height
    if own.height and not ui.held() then
      local wanted = tonumber(("%.4g"):format(metres * own.height / (100 * height))) or 0
      if wanted >= 1e-9 and wanted <= 1e6 then reread(app, { unit = wanted }) end
      own.height = nil
    end
  end
  local up = choose("up", "The file's axis that points up", AXES, read.up, string.upper)
  local facing =
    choose("facing", "The file's axis that it looks along", AXES, read.facing, string.upper)
  if up then
    local clashes = up:sub(-1) == (read.facing or ""):sub(-1)
    reread(app, { up = up, facing = clashes and (up:sub(-1) == "z" and "-y" or "z") or nil })
  elseif facing and facing:sub(-1) == (read.up or "y"):sub(-1) then
    app:tell("That axis is up, so it cannot face along it")
  elseif facing then
    reread(app, { facing = facing })
  end
end

---The names of the character's parts, of the kind that its setup uses or else the first that tells any apart.
---@param setup tousle.Setup
---@return string[]
local function part_names(setup)
  local stats, wanted =
    formats.mesh(setup.head, space.AS_STORED):stats(), (setup.read.parts or {})[1]
  local found
  for _, kind in ipairs { "objects", "groups", "materials" } do
    for _, name in ipairs(stats[kind]) do
      if name == wanted then return stats[kind] end
    end
    found = found or #stats[kind] > 1 and stats[kind]
  end
  return found or {}
end

---@param app viewer.App
---@param setup tousle.Setup
local function draw_parts(app, setup)
  local own, session, kept = app:memory("character"), app.session, {}
  if own.head ~= setup.head then
    own.head, own.names = setup.head, {}
    session:ask(function()
      own.names = part_names(setup)
    end)
  end
  for _, name in ipairs(setup.read.parts or own.names) do
    kept[name] = true
  end
  if own.names[2] then
    widgets.heading("Parts")
    ui.child("parts", 0, math.min(28 * #own.names - 4, math.max(app.input.height - 520, 84)))
    for _, name in ipairs(own.names) do
      ui.push_id(name)
      local on = ui.checkbox("##part", kept[name])
      ui.pop_id()
      ui.same_line()
      ui.text(widgets.fit(name, ui.room()), kept[name] and theme.text or theme.dim)
      if on ~= nil then
        kept[name] = on or nil
        local parts = util.sorted_keys(kept)
        if parts[1] then reread(app, { parts = #parts < #own.names and parts }) end
      end
    end
    ui.end_child()
  end
  local bare = ui.checkbox("Leave out hair and hats", setup.bare)
  ui.tip("Whatever covers the head, even if it is no part of its own")
  if bare ~= nil then session.project:change { bare = bare } end
end

---@param app viewer.App
---@param setup tousle.Setup
local function draw_saving(app, setup)
  local own = app:memory("character")
  own.folder = own.folder or app.session.project.folder_for(setup.head)
  ui.text("Your project will be saved in", theme.dim)
  if widgets.toggle("Change…") then
    browser.open(app, {
      title = "Choose a new or empty folder for the project",
      verb = "Choose",
      path = own.folder,
      done = function(folder)
        if not project.is_free(folder, setup.head) then
          error("That folder already holds something; add a new folder's name.", 0)
        end
        own.folder = folder
      end,
    })
  end
  ui.text(widgets.fit_end(own.folder, ui.room()))
  if not widgets.action("It looks right") then return end
  local ok, made = pcall(project.create, own.folder, setup)
  own.complaint = not ok and tostring(made)
  if ok then app:open(made, "Head") end
end

---@type viewer.Panel
return {
  side = "right",
  step = "Character",
  draw = function(app)
    local own = app.session.project
    local setup = own.setup
    if not setup then return end
    widgets.heading(
      widgets.fit(setup.head and paths.base(setup.head) or "The mannequin", ui.room())
    )
    if setup.head then
      ui.text(
        "It should stand upright and face you, at its true size, with nothing on its head.",
        theme.dim,
        true
      )
      if own.doubtful then
        ui.text("No head was plainly found, so check these with care.", theme.warning, true)
      end
      ui.space(0, 2)
      draw_space(app, setup.read)
      ui.space(0, 2)
      draw_parts(app, setup)
    end
    if ui.button("Another character…") then files.choose_character(app) end
    ui.space(0, 2)
    ui.separator()
    if own.is_draft then
      draw_saving(app, setup)
      ui.text(app:memory("character").complaint or "", theme.bad, true)
    elseif widgets.action("Next: the head") then
      app:go("Head")
    end
  end,
}
