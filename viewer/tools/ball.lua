-- Confines the selected node, such as a blend, to a ball that can be moved and keyed.

local hand = require "viewer.hand"
local outline = require "viewer.outline"
local replay = require "tousle.replay"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local vector = require "viewer.vector"
local widgets = require "viewer.widgets"

---The selected call if it has a mask that varies along the hair, and its ball if it has one.
---@param app viewer.App
---@return tousle.Call?
---@return { center: any, radius: number }?
local function subject(app)
  local call = app:selection()
  for _, option in ipairs(call and call.operator.options or {}) do
    if call and option.name == "mask" and option.field == true then
      return call, replay.get(hand.setting(app, call.address, "mask"), "ball")
    end
  end
end

---@param app viewer.App
---@param call tousle.Call
---@param center any
---@param radius number
local function place(app, call, center, radius)
  assert(app.session.edits):tune(
    call,
    "mask",
    "set",
    { ball = { center = center, radius = radius } }
  )
end

---@param app viewer.App
---@param gesture table
local function drag(app, gesture)
  local center =
    vector.add(gesture.center, vector.sub(hand.beside(app, gesture.center), gesture.start))
  place(app, gesture.call, hand.keyed(app, gesture.before, hand.rounded(center)), gesture.radius)
end

---@type viewer.Tool
return {
  name = "Ball",
  doc = "Click to make a ball the mask of the selected node, and drag to move it.",
  order = 70,
  keyable = true,
  handles = function(app)
    local call = subject(app)
    return {
      call and call.value._node.type == "hair" and { name = "masked", node = call.value._node }
        or nil,
    }
  end,
  options = function(app)
    local call, ball = subject(app)
    if not call then return ui.text("Shift+click a node that has a mask.", theme.warning) end
    if not ball then return end
    widgets.field("radius")
    local radius = ui.slider("##radius", 1000 * ball.radius, 5, 400, 0, " mm")
    if radius then place(app, call, ball.center, math.max(radius, 0.1) / 1000) end
  end,
  press = function(app)
    local call, ball = subject(app)
    if not call then return nil end
    local hit = hand.strand(app, hand.handles(app, "masked"), 20) or hand.surface(app)
    local center = ball and hand.now(app, ball.center)
      or hand.beside(app, hit and hit.position or app.orbit.target)
    local gesture = { call = call, center = center, start = hand.beside(app, center) }
    gesture.before, gesture.radius = ball and ball.center, ball and ball.radius or 0.1
    if not ball then drag(app, gesture) end
    return gesture
  end,
  drag = drag,
  overlay = function(app)
    local ball = select(2, subject(app))
    if ball then outline.ball(app.orbit, hand.now(app, ball.center), ball.radius, theme.accent) end
  end,
}
