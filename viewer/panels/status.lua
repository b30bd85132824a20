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
---@return any work that can be stopped
local function state_of(app)
  local session = app.session
  if core.clock() - app.message_time < 3 then return app.message, theme.accent end
  for _, doing in ipairs(util.sorted_keys(app.jobs)) do
    local job = app.jobs[doing]
    if not job.status then
      return doing .. " " .. paths.base(job.label), theme.text, job.fraction, job
    end
  end
  if session.task and core.clock() - session.began > 0.1 then
    local label, fraction = session.task:progress()
    if session.kind == "ahead" then
      label, fraction = nil, session.timeline:cached_share()
    end
    return DOING[session.kind] .. (label and ": " .. label or ""), theme.text, fraction, session
  elseif session.warning then
    return session.warning, theme.warning
  end
  local fresh = 0
  for _, cost in pairs(session.costs) do
    fresh = fresh + (cost.fresh and 1 or 0)
  end
  local name = session.path and paths.base(session.path) or session.scope and "REPL" or ""
  if session.project.setup and session.edits then
    name = (core.real_path(session.path) or name):match("[^/]*/?[^/]*$")
  end
  if session.failure or not session.took or not session.replay.calls[1] then
    return name, theme.dim
  end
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
    app.tool, session.warning, app.plugins.failure = nil, nil, nil
  end
end

---@type viewer.Panel
return {
  side = "status",
  keys = {
    { "escape", "Stop the work, or go back to the scene", escape },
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
    local text, color, fraction, work = state_of(app)
    if fraction then
      widgets.bar(x, y + 5, 120, fraction)
      ui.move_to(x + 128, y - 3)
      if widgets.segment("Stop", false, 44) then work:stop() end
      x = x + 182
    end
    ui.label(x, y, widgets.fit(text, right - x - ui.measure(facts) - 20), color)
  end,
}
