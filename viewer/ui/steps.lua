-- The steps from a bare head to a delivery. Each has its own panels, and they may be taken in any
-- order. A script that is not a project gets those that apply to it.

local camera = require "tousle.render.camera"
local vector = require "viewer.ui.vector"

local steps = {}

---@class viewer.Step
---@field name string
---@field doc? string
---@field applies? fun(session: viewer.Session): any whether it has a tab
---@field borrows? table<string, true> panels of the Groom step that it shows too
---@field left? number the usual width of the panels on that side
---@field right? number
---@field enter? fun(app: viewer.App)

---The call that finds the head's landmarks.
---@param session viewer.Session
---@return tousle.Call?
function steps.scalp(session)
  local first
  for _, call in ipairs(session.replay.calls) do
    local is_own = call.operator.name == "scalp" and not (session.project.setup and call.within)
    if is_own and call.options.hairline then return call end
    first = first or is_own and call or nil
  end
  return session.project.setup and first or nil
end

---A project's character, before it moves.
---@param session viewer.Session
---@return tousle.Value?
function steps.character(session)
  if session.project.is_draft then return session.variables.mesh end
  local call = steps.scalp(session)
  return call and call.sources[1] or session.variables.head
end

---@param session viewer.Session
---@return tousle.Setup?
local function is_project(session)
  return session.project.setup
end

---@param app viewer.App
local function show_character(app)
  local session = app.session
  function session.handles()
    local head = steps.character(session)
    return { members = head and { { name = "body", node = head._node } } }
  end
  app.orbit.around, app.orbit.above = camera.VIEWS.front[1], camera.VIEWS.front[2]
  session:find("all")
end

---A box that holds all the landmarks, with room for the hints below the chin.
---@param head table
---@return tousle.Box
local function box_round(head)
  return {
    min = vector.add(head.center, { -0.9, head.chin - 0.35, -0.9 }, head.radius),
    max = vector.add(head.center, { 0.9, 1.05, 0.9 }, head.radius),
  }
end

---@param app viewer.App
local function show_scalp(app)
  local session, own = app.session, app:memory("landmarks")
  function session.handles()
    local call = steps.scalp(session)
    if not call then return {} end
    local node = call.tip._node
    own.found = node.layout.head and call.tip:landmarks()
    if own.found and session.framing == "hair" then
      session.subject, session.framing = box_round(own.found), nil
    end
    return { members = { { name = "body", node = node.body }, { name = "scalp", node = node } } }
  end
  app.orbit.around, app.orbit.above = 50, 4
  session:find("hair")
end

local TUNING = { inspector = true, unapplied = true }

---@type viewer.Step[]
steps.all = {
  { name = "Start" },
  {
    name = "Character",
    doc = "Its unit, axes and parts",
    applies = is_project,
    right = 330,
    enter = show_character,
  },
  {
    name = "Head",
    doc = "The hairline and the landmarks",
    applies = function(session)
      return session.project.setup or session.edits and steps.scalp(session)
    end,
    right = 330,
    enter = show_scalp,
  },
  {
    name = "Style",
    doc = "A style to start from",
    applies = is_project,
    borrows = TUNING,
    left = 340,
  },
  {
    name = "Groom",
    doc = "Brushes, and every node's options",
    applies = function(session)
      return session.path or session.members[1]
    end,
  },
  { name = "Motion", doc = "Simulate a clip", applies = is_project, borrows = TUNING, left = 260 },
  {
    name = "Deliver",
    doc = "Export and render",
    applies = function(session)
      return session.path
    end,
    right = 340,
  },
}

---@type table<string, viewer.Step>
steps.named = {}
for _, step in ipairs(steps.all) do
  steps.named[step.name] = step
end

---The step at which a session opens.
---@param session viewer.Session
---@return string
function steps.first(session)
  local setup = session.project.setup
  if not (session.path or session.members[1]) then return "Start" end
  return setup and not setup.style and "Style" or "Groom"
end

---@param step viewer.Step
---@param panel viewer.Panel
---@return boolean
function steps.shows(step, panel)
  if panel.step then return panel.step == step.name end
  local is_beside = panel.side == "left" or panel.side == "right"
  return not is_beside or step.name == "Groom" or (step.borrows or {})[panel.id] ~= nil
end

return steps
