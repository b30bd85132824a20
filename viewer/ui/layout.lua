-- Lays the panels out round the picture, with edges that can be dragged.

local theme = require "viewer.theme"
local ui = require("viewer.native").ui

local layout = {}

local TOP, STATUS, LEFT, RIGHT, EDGE = 38, 28, 224, 310, 4
local NARROWEST, LOWEST = 170, 80 -- a bottom panel that asks for less than this is not resized

---@param app viewer.App
---@param id string
---@param panels viewer.Panel[]
---@param box number[]
---@param kind string
local function draw_window(app, id, panels, box, kind)
  if #panels == 0 then return end
  local function open()
    ui.window(id, box[1], box[2], box[3], box[4], kind)
  end
  open()
  for index, panel in ipairs(panels) do
    if index > 1 and kind == "panel" then
      ui.space(0, 2)
      ui.separator()
    end
    ui.push_id(panel.id)
    if app.plugins:try(panel.draw, app) then
      ui.pop_id()
    else
      open()
    end
  end
  ui.end_window()
end

---An edge, which sets a remembered size while it is dragged.
---@param app viewer.App
---@param name string of that size
---@param box number[]
---@param dragged number the size that the mouse's place would give
local function draw_edge(app, name, box, dragged)
  local own = app:memory("edges")
  ui.window("edge " .. name, box[1], box[2], box[3], box[4], "view")
  local hovered, held = ui.area(name .. " edge", box[3], box[4])
  ui.rect(box[1], box[2], box[3], box[4], (hovered or held) and theme.accent_dark or theme.bar)
  ui.end_window()
  if hovered or held then app.edge = box[3] == EDGE and "across" or "down" end
  if held then
    app.preferences.sizes[name] = math.floor(dragged - EDGE / 2)
  elseif own[name] then
    app.preferences:save()
  end
  own[name] = held
end

---@param app viewer.App
function layout.draw(app)
  local input, sizes, step, sides = app.input, app.preferences.sizes, app.step, {}
  local width, height = input.width, input.height
  for _, side in ipairs { "top", "status", "left", "right", "bottom" } do
    sides[side] = app:panels(side)
  end
  local top, status = sides.top[1] and TOP or 0, sides.status[1] and STATUS or 0
  local bottom = height - status
  app.edge = nil
  draw_window(app, "top", sides.top, { 0, 0, width, math.max(top - 1, 0) }, "bar")

  ---Draws the panels on one side, and returns the width that they take.
  local function column(side, usual, share)
    if not sides[side][1] then return 0 end
    local name, is_left = step.name .. " " .. side, side == "left"
    local own = sizes[name] and math.min(math.max(sizes[name], NARROWEST), 0.45 * width)
    own = math.floor(own or math.min(step[side] or usual, share * width))
    local x = is_left and 0 or width - own
    draw_window(app, name, sides[side], { x, top, own, bottom - top - 1 }, "panel")
    local edge = { is_left and own or x - EDGE, top, EDGE, bottom - top - 1 }
    draw_edge(app, name, edge, is_left and input.x or width - input.x)
    return own + EDGE
  end
  local left, right = column("left", LEFT, 0.28), column("right", RIGHT, 0.33)
  local middle = math.max(width - left - right, 1)
  draw_window(app, "status", sides.status, { 0, bottom, width, status }, "bar")
  for _, panel in ipairs(sides.bottom) do
    local resizable = (panel.height or 120) >= LOWEST
    local own = resizable and sizes[panel.id] and math.max(sizes[panel.id], LOWEST)
    own = math.floor(math.min(own or panel.height or 120, 0.6 * (bottom - top)))
    draw_window(app, panel.id, { panel }, { left, bottom - own, middle, own - 1 }, "bar")
    if resizable then
      draw_edge(app, panel.id, { left, bottom - own - EDGE, middle, EDGE }, bottom - input.y)
    end
    bottom = bottom - own - (resizable and EDGE or 0)
  end
  app.orbit.box = { left, top, middle, math.max(bottom - top, 1) }
end

return layout
