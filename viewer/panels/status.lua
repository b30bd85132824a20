-- The status line: what is being computed, or else the result of the last change.

local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local paths = require "tousle.paths"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

local DOING = {
  script = "Running the script",
  items = "Evaluating",
  errand = "Working",
  ahead = "Simulating ahead",
}

---@param app viewer.App
---@return string text
---@return integer color
---@return number? fraction
local function state_of(app)
  local session = app.session
  if session.task and core.clock() - session.began > 0.1 then
    local label, fraction = session.task:progress()
    local timeline = session.timeline
    if session.kind == "ahead" then
      local frame = timeline.first
      while frame < timeline.last and timeline:is_cached(frame) do
        frame = frame + 1
      end
      label, fraction = nil, (frame - timeline.first) / math.max(timeline.last - timeline.first, 1)
    end
    return DOING[session.kind] .. (label and ": " .. label or "") .. "  (Esc stops)",
      theme.text,
      fraction
  elseif core.clock() - app.message_time < 3 then
    return app.message, theme.accent
  elseif session.warning then
    return session.warning, theme.warning
  end
  local fresh = 0
  for _, cost in pairs(session.costs) do
    fresh = fresh + (cost.fresh and 1 or 0)
  end
  local name = session.path and paths.base(session.path) or "REPL"
  if session.failure or not session.took then return name, theme.dim end
  local text = "%s   %d of %d nodes computed in %s"
  return text:format(name, fresh, #session.replay.calls, widgets.duration(session.took)), theme.dim
end

---@param app viewer.App
local function escape(app)
  local session = app.session
  if app:memory("keys").open then
    app:memory("keys").open = false
  elseif session.task and core.clock() - session.began > 0.1 then
    session:stop()
  elseif session.viewed or session.compared then
    session.viewed, session.compared = nil, nil
    session:refresh()
  else
    app.tool, session.warning = nil, nil
  end
end

---@type viewer.Panel
return {
  side = "status",
  keys = {
    { "escape", "Stop the work; back to the scene; put the tool down", escape },
    {
      "r",
      "Run the script again",
      function(app)
        app.session:reload()
      end,
    },
  },
  draw = function(app)
    local x, y = ui.cursor()
    local right, strands = x + ui.room(), 0
    for _, item in ipairs(app:drawn()) do
      strands = strands + (item.node.type == "hair" and not item.role and item.total or 0)
    end
    local progress = app.renderer.progress
    local facts = ("%s%s strands   cache %s MB"):format(
      progress < 1 and ("refining %.0f%%   "):format(100 * progress) or "",
      util.thousands(strands),
      util.thousands(select(2, cache.budget()) / 1e6)
    )
    y = y - 2
    widgets.label_before(right, y, facts, theme.dim)
    local text, color, fraction = state_of(app)
    if fraction then
      ui.rect(x, y + 5, 120, 6, theme.field, 3)
      ui.rect(x, y + 5, math.max(120 * fraction, 6), 6, theme.accent, 3)
      x = x + 130
    end
    ui.label(x, y, widgets.fit(text, right - x - ui.measure(facts) - 20), color)
  end,
}
