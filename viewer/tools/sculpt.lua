-- Shapes tubes, or any hair, through the control curves of one level of its hierarchy.

local core = require "tousle.native"
local graph = require "tousle.graph"
local hand = require "viewer.hand"
local items = require "viewer.items"
local outline = require "viewer.outline"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local vector = require "viewer.vector"
local widgets = require "viewer.widgets"

local MODES = { "pose", "sketch", "offset", "swell" }
local STILL = { 0, 0, 0 }

---@param app viewer.App
---@return { mode: string, level: integer, levels: integer }
local function memory(app)
  return app:memory("sculpt", { mode = "pose", level = 1, levels = 0 })
end

---@param by integer
---@return fun(app: viewer.App)
local function step(by)
  return function(app)
    memory(app).level = math.max(1, math.min(memory(app).level + by, memory(app).levels))
    app.session:refresh()
  end
end

---@param app viewer.App
---@return table[]
local function handles(app)
  local call, own = hand.subject(app), memory(app)
  if not call then return {} end
  local attributes = core.hair_info(graph.data(call.value._node)).attributes
  local levels = 0
  while attributes["level" .. levels + 1] do
    levels = levels + 1
  end
  own.levels, own.level = levels, math.max(1, math.min(own.level, levels))
  local level = levels > 0 and own.level or nil
  local controls = items.derive(call.value._node, "controls " .. (level or 0), function(hair)
    return hair:controls { level = level }
  end)
  return { { name = "controls", node = controls, thickness = 4 } }
end

---@param app viewer.App
local function options(app)
  local own, call = memory(app), hand.subject(app)
  own.mode = hand.modes(MODES, own.mode)
  if own.levels > 0 then
    if widgets.toggle("<", false, "A coarser level (,)") then step(-1)(app) end
    ui.text(("level %d of %d"):format(own.level, own.levels))
    ui.same_line()
    if widgets.toggle(">", false, "A finer level (.)") then step(1)(app) end
  end
  if ui.button("Subdivide") and call then
    local name = own.levels > 0 and "subdivide" or "hierarchy"
    hand.preview(
      app,
      hand.slot(app, call, name, function() end),
      { levels = own.levels == 0 and 1 or nil }
    )
    own.level = own.levels + 1
  end
  ui.tip("Split each of the finest groups into four")
end

---@param app viewer.App
---@return table?
local function press(app)
  local own, call, controls = memory(app), hand.subject(app), hand.handles(app, "controls")
  local hit = hand.strand(app, controls, 12)
  if not (call and hit) then return nil end
  local settings = own.levels > 0 and { level = own.level, id = hit.id } or {}
  local name = (own.mode == "pose" or own.mode == "sketch") and "sculpt" or "offset"
  local slot = hand.slot(app, call, name, function(address)
    local function same(option)
      return hand.setting(app, address, option) == settings[option]
    end
    return own.mode ~= "sketch" and same("level") and same("id") and same("to")
  end)
  settings.space = call.value._node.posed and "world" or nil -- as it is seen
  return {
    mode = own.mode,
    slot = slot,
    settings = settings,
    start = hand.beside(app, hit.position),
    x = app.input.x,
    path = { hand.rounded(core.hair_strand(controls, hit.strand).points[1]) },
    tip = hand.setting(app, slot.address, "tip"),
    scale = hand.setting(app, slot.address, "scale"),
  }
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local settings, point = gesture.settings, hand.beside(app, gesture.start)
  if gesture.mode == "sketch" then
    if not hand.extend(gesture, point, 0.005 * app.orbit.distance) then return end
    settings.to, settings.mask = gesture.path, hand.keyed(app, nil, 1, 0)
  elseif gesture.mode == "swell" then
    local scale = (hand.now(app, gesture.scale) or 1) * 2 ^ ((app.input.x - gesture.x) / 100)
    settings.scale = hand.keyed(app, gesture.scale, hand.rounded({ math.min(scale, 100) })[1], 1)
  else
    local tip = vector.add(hand.now(app, gesture.tip) or STILL, vector.sub(point, gesture.start))
    settings.tip = hand.keyed(app, gesture.tip, hand.rounded(tip), STILL)
  end
  hand.preview(app, gesture.slot, settings)
end

---@type viewer.Tool
return {
  name = "Sculpt",
  doc = "Drag a thick control: pose keeps lengths, offset may stretch, swell widens its group, and sketch draws its shape.",
  order = 60,
  keyable = true,
  keys = { { ",", "A coarser level; . a finer", step(-1) }, { ".", false, step(1) } },
  handles = handles,
  options = options,
  press = press,
  drag = drag,
  overlay = function(app)
    if app.gesture then outline.path(app.orbit, app.gesture.path, theme.text) end
  end,
}
