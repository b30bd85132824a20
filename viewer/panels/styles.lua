-- The Style step: every style as a picture. A click puts it in the script.

local library = require "tousle.script.library"
local project = require "tousle.cli.project"
local restyle = require "viewer.session.restyle"
local theme = require "viewer.theme"
local thumbnails = require "viewer.ui.thumbnails"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local SMALLEST, GAP = 92, 8

---@return { title: string, adds?: boolean, styles: table[] }[]
local function shelves()
  local hair, face, coats = {}, {}, {}
  for _, name in ipairs(util.sorted_keys(library.files("styles"))) do
    local ok, declared = pcall(project.style, name)
    declared = ok and declared or { doc = tostring(declared) }
    local shelf = declared.features and face or declared.anywhere and coats or hair
    shelf[#shelf + 1] = { name = name, doc = declared.doc, anywhere = declared.anywhere }
  end
  return {
    { title = "Hair", styles = hair },
    { title = "Add to the face", adds = true, styles = face },
    { title = "All over the body", styles = coats },
  }
end

---@param setup tousle.Setup
---@param name string
---@return string[] the styles on the face, with this one added or taken away
---@return boolean whether it was there
local function toggled(setup, name)
  local others = {}
  for _, other in ipairs(setup.face or {}) do
    others[#others + 1] = other ~= name and other or nil
  end
  local was_there = #others < #(setup.face or {})
  others[#others + 1] = not was_there and name or nil
  return others, was_there
end

---@param app viewer.App
---@param setup tousle.Setup
---@param style table
---@param adds? boolean
local function choose(app, setup, style, adds)
  local session = app.session
  local own = app:memory("step Style")
  own.wanted = style.name
  if adds then return session.project:change { face = (toggled(setup, style.name)) } end
  if style.name == setup.style then return end
  own.old = own.old or setup.style and session:style_call(setup.style)
  local hairline = not style.anywhere and (setup.hairline or "round")
  session.project:change { style = style.name, hairline = hairline }
  session:find("hair")
end

---Selects the node of the style that was last clicked, once the script has made it, and gives it
---the colour of the one that it replaces.
---@param app viewer.App
---@param setup tousle.Setup
local function select_style(app, setup)
  local own = app:memory("step Style")
  if own.entered then
    own.entered, own.wanted, app.selected = nil, setup.style, nil
  end
  if not own.wanted or app.session.wants.script or app.session.kind == "script" then return end
  local call = app.session:style_call(own.wanted) or app.session:style_call(setup.style)
  local edits, new = assert(app.session.edits), app.session:style_call(setup.style)
  if own.old and new and new.address ~= own.old.address then
    restyle.carry(edits, own.old, new)
    edits:amend()
  end
  app.selected, own.wanted, own.old = call and call.address, nil, nil
end

---@type viewer.Panel
return {
  side = "left",
  step = "Style",
  draw = function(app)
    local own, setup = app:memory("styles"), app.session.project.setup
    if not setup then return end
    own.shelves = own.shelves or shelves()
    local room = ui.room()
    local columns = math.max(math.floor((room + GAP) / (SMALLEST + GAP)), 1)
    local side = math.floor((room + GAP) / columns) - GAP
    for _, shelf in ipairs(own.shelves) do
      widgets.heading(shelf.title)
      for index, style in ipairs(shelf.styles) do
        if (index - 1) % columns > 0 then ui.same_line(0, GAP) end
        local x, y = ui.cursor()
        local hovered, _, pressed = ui.area(style.name, side, side + 20)
        local worn = style.name == setup.style or select(2, toggled(setup, style.name))
        if not worn then ui.tip(style.doc or style.name) end
        thumbnails.draw(app, style.name, x, y, side, not (worn or hovered))
        if worn or hovered then
          ui.rect(x, y, side, side, worn and theme.accent or theme.dim, 6, 2)
        end
        local title = widgets.fit(widgets.title(style.name), side)
        ui.label(
          x + (side - ui.measure(title)) / 2,
          y + side + 3,
          title,
          worn and theme.accent or theme.text
        )
        if pressed and app.input.left then choose(app, setup, style, shelf.adds) end
      end
      ui.space(0, 2)
    end
    select_style(app, setup)
  end,
}
