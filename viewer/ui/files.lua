-- Opening files: by the dialog or by a drop on the window, as a new session or into the project.

local browser = require "viewer.ui.browser"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local paths = require "tousle.paths"
local project = require "tousle.cli.project"

local files = {}

---@param path string
---@return boolean
local function is_character(path)
  return formats.handles(path, "read", "mesh")
end

---@param path string
---@return boolean
local function is_motion(path)
  return (formats.of(path) or {}).motion ~= nil
end

---@param path string
---@return boolean
local function can_open(path)
  return paths.extension(path) == "lua"
    or is_character(path)
    or formats.handles(path, "read", "hair")
end

---@param app viewer.App
---@param path string
local function open(app, path)
  path = project.find(path)
  if not (can_open(path) or formats.handles(path, "read", "image")) then
    errors.raise(
      { label = paths.base(path) },
      "cannot be opened; a character is a .glb, .gltf, .vrm, .fbx, .obj, .ply or .abc file"
    )
  end
  app:open(path)
end

---Previews the edits without the dragged landmarks, which no longer fit once the head has moved.
---@param session viewer.Session
function files.forget_landmarks(session)
  local edits, stale = session.edits, {}
  for _, edit in ipairs(edits and edits.saved or {}) do
    stale[edit] = (edit.set or ""):find("^landmarks%.") ~= nil or nil
  end
  if edits and next(stale) then edits:discard(stale) end
end

---Gives the project another character.
---@param app viewer.App
---@param path string
local function recast(app, path)
  local session = app.session
  if session.project.is_draft then return open(app, path) end
  path = project.find(path)
  session:ask(function()
    local ok, setup = pcall(project.propose, path, {})
    if not ok then
      errors.pass_on(setup)
      return session.warn(tostring(setup))
    end
    setup.head, setup.clip = project.reference(paths.folder(session.path), path), false
    files.forget_landmarks(session)
    session.project:change(setup)
    session:find("all")
  end)
end

---@param app viewer.App
---@param path string
local function play(app, path)
  local session = app.session
  local clip = project.reference(paths.folder(session.path), project.find(path))
  session.project:change { clip = clip, swing = false }
  session.timeline.fixed = nil
end

---@param title string
---@param wants fun(path: string): boolean
---@param take fun(app: viewer.App, path: string)
---@return fun(app: viewer.App)
local function chooser(title, wants, take)
  return function(app)
    browser.open(app, {
      title = title,
      verb = "Open",
      wants = wants,
      projects = take == open,
      done = function(path)
        take(app, path)
      end,
    })
  end
end

files.choose = chooser("Open a character, a project or a script", can_open, open)
files.choose_character = chooser("Choose another character", is_character, recast)
files.choose_motion = chooser("Choose a file of motion", is_motion, play)

---A dropped file goes to the step in hand if that has a use for it, and is otherwise opened.
---@param app viewer.App
---@param path string
function files.drop(app, path)
  local step = app.step.name
  if step == "Character" and is_character(path) then
    recast(app, path)
  elseif step == "Motion" and is_motion(path) then
    play(app, path)
  elseif app.session.path and formats.handles(path, "read", "image") then
    app.drawover = path
  else
    open(app, path)
  end
end

return files
