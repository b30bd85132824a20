-- A sequence as a table of shots by rigs. `tousle bake` runs in the background, and a dry run of it
-- says which cells are stale.

local background = require "tousle.system.background"
local core = require "tousle.native"
local json = require "tousle.io.json"
local library = require "tousle.script.library"
local process = require "tousle.system.process"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local COLUMN, ROW = 150, 29
local MARKS = {
  reused = { theme.good, "Baked" },
  simulated = { theme.warning, "Stale" },
  failed = { theme.bad, "Failed" },
}

---@param session viewer.Session
---@return string
local function folder_of(session)
  return session.arguments.baked or session.path:gsub("%.[^./]*$", "") .. ".bake"
end

---@param app viewer.App
---@param own table
---@param flag? string
local function start(app, own, flag)
  local session = app.session
  local words = { "bake", core.real_path(session.path) }
  for _, name in ipairs(util.sorted_keys(session.arguments)) do
    words[#words + 1] = name .. "=" .. session.arguments[name]
  end
  for _, word in ipairs { "--out=" .. folder_of(session), "--json", flag } do
    words[#words + 1] = word
  end
  if own.child then own.child:stop() end
  own.child, own.baking = background.start(words), flag ~= "--dry-run"
end

---Takes what the command has printed, and starts a dry run when the marks may be out of date.
---@param app viewer.App
---@param own table
local function attend(app, own)
  local session = app.session
  if own.child and not own.child:attend() then
    local lines, failed = own.child.lines, own.child.status ~= 0
    local report = json.decode(("\n" .. table.concat(lines, "\n")):match("\n(%b{})") or "{}") or {}
    own.child, own.cells = nil, {}
    for _, cell in ipairs(not own.baking and report.cells or {}) do
      own.cells[cell.shot .. "\n" .. cell.rig] = cell
    end
    if failed then session.warn("bake: " .. process.summary(lines[#lines] or "")) end
    if own.baking and not failed then app:tell("Baked; see " .. tostring(report.review)) end
    if own.baking then own.checked = nil end
  end
  if
    own.checked ~= session.sequence
    and not (own.child and own.baking)
    and session.edits.list == session.edits.saved
  then
    own.checked = session.sequence
    start(app, own, "--dry-run")
  end
  if own.child then app.touched = core.clock() end -- keeps frames coming
end

---@param app viewer.App
---@param own table
---@param shot tousle.Shot
---@param rig tousle.Rig
local function draw_cell(app, own, shot, rig)
  local edits, label = assert(app.session.edits), app.session.sequence:label(rig, shot)
  local function is_ours(edit)
    return edit.shot == shot.name and edit.rig == rig.name
  end
  local on, chosen = ui.checkbox("##on", label), nil
  ui.same_line(0, 3)
  ui.width(COLUMN - 54)
  if on ~= nil then
    chosen = on and (type(rig.preset) == "string" and rig.preset or "Medium") or "off"
  end
  chosen = widgets.menu("preset", label or "off", own.presets) or chosen
  for edit, written in pairs(on and app.session.replay.cells or {}) do
    if is_ours(edit) and written then return edits:preview(edits:changed(is_ours)) end
  end
  if chosen then
    edits:preview(
      edits:changed(
        is_ours,
        { node = "sequence", shot = shot.name, rig = rig.name, preset = chosen }
      )
    )
  end
  local cell = label and own.cells and own.cells[shot.name .. "\n" .. rig.name]
  local mark = cell and MARKS[cell.status] or { theme.faint, "Not checked" }
  ui.same_line(0, 2)
  widgets.dot(
    "mark",
    cell,
    mark[1],
    mark[2] .. (cell and (cell.error or cell.why) and ": " .. (cell.error or cell.why) or "")
  )
end

---@type viewer.Panel
return {
  side = "bottom",
  order = 15,
  height = 190,
  shown = function(app)
    return app.session.sequence and app.session.edits
  end,
  draw = function(app)
    local session, own = app.session, app:memory("shots")
    local sequence = session.sequence
    if own.checked ~= sequence then own.presets = util.sorted_keys(library.files("presets")) end
    attend(app, own)
    if own.child and own.baking then
      if widgets.toggle("Stop baking", true) then
        own.child:stop()
        own.child, own.checked = nil, nil
        app:tell("Stopped; the cells that were finished are kept")
      end
    else
      if widgets.toggle("Bake", false, "Simulate the stale cells") then start(app, own) end
      if widgets.toggle("Playblast", false, "Bake, and draw every frame") then
        start(app, own, "--playblast")
      end
    end
    ui.text(widgets.fit("into " .. folder_of(session), ui.room()), theme.dim)
    ui.child("table", 0, 0, true)
    local x, y = ui.cursor()
    for column, rig in ipairs(sequence.rigs) do
      ui.label(x + 110 + (column - 1) * COLUMN, y, widgets.fit(rig.name, COLUMN - 8), theme.dim)
    end
    for row, shot in ipairs(sequence.shots) do
      local top = y + 20 + (row - 1) * ROW
      ui.move_to(x, top)
      if math.abs(top - app.input.height / 2) < app.input.height then
        ui.push_id(shot.name)
        if
          ui.button(widgets.fit(shot.name:gsub("##", "# #"), 88), shot.name == sequence.shown, 100)
        then
          session.arguments.shot, session.timeline.fixed = shot.name, nil
          session:reload()
        end
        for column, rig in ipairs(sequence.rigs) do
          ui.move_to(x + 110 + (column - 1) * COLUMN, top)
          ui.push_id(rig.name)
          draw_cell(app, own, shot, rig)
          ui.pop_id()
        end
        ui.pop_id()
      end
    end
    ui.end_child()
  end,
}
