-- A session's project: the `setup` table of its script, which the window rewrites. A character
-- that has been opened by itself is a draft, whose setup is held here until it is saved.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local paths = require "tousle.paths"
local project = require "tousle.cli.project"
local setup = require "tousle.cli.project.setup"
local util = require "tousle.util"

---@class viewer.Change
---@field changes table the entries that take it back
---@field edits? table the step of the side file's history at which it was made
---@field paired? boolean that step goes and comes with it

---@class viewer.Project
---@field session viewer.Session
---@field setup? tousle.Setup absent if the session shows some other script or file
---@field is_draft? boolean
---@field doubtful? boolean no head was plainly found in the draft
---@field private stamp? string of the file that `setup` came from
---@field private history table<"undo"|"redo", viewer.Change[]>
local Project = {}
Project.__index = Project

---Takes the setup from the script, if that has changed.
function Project:parse()
  local path = self.session.path
  local stamp = path and self.session.edits and select(2, core.stat(path))
  if not (path and stamp) or stamp == self.stamp then return end
  local found = setup.read(project.text(path))
  local fits = found.head ~= nil and found.style ~= nil and type(found.read) == "table"
  self.stamp, self.setup = stamp, fits and found or nil
end

---Brings the setup up to date, and returns it if it is a draft's. This runs inside a task.
---@return tousle.Setup?
function Project:read()
  local path = assert(self.session.path)
  if self.session.edits then return self:parse() end
  if self.is_draft or not formats.handles(path, "read", "mesh") then return self.setup end
  if formats.load(path)._node.type ~= "mesh" then return nil end
  local ok, proposed, sure = pcall(project.propose, path, {})
  if not ok then errors.pass_on(proposed) end
  self.setup = ok and proposed or { head = path, read = { unit = "m" } }
  self.is_draft, self.doubtful = true, not sure
  return self.setup
end

---@param changes tousle.Setup
---@param history table[] where the way back goes
function Project:apply(changes, history)
  local session, before = self.session, {}
  self:parse()
  local made = util.merge(self.setup or error("the script has no setup table now", 0))
  for name, value in pairs(changes) do
    before[name], made[name] = made[name] or false, value
  end
  if not self.is_draft then
    local path = assert(session.path)
    project.write(path, assert(setup.changed(project.text(path), changes)))
  end
  table.insert(history, { changes = before, edits = session.edits and session.edits.present })
  self.setup = made
  session:reload()
end

---Gives some entries other values, in a way that can be undone.
---@param changes tousle.Setup
function Project:change(changes)
  self:apply(changes, self.history.undo)
  self.history.redo = {}
end

---Saves the edits that are being previewed as a part of the last change, to be undone with it.
function Project:commit_with_last()
  local edits, last = assert(self.session.edits), self.history.undo[#self.history.undo]
  local is_last = self:is_next("undo")
  edits:commit()
  if is_last then
    last.edits, last.paired = edits.present, true
  end
end

---Whether the next step back or forth is one of the setup's, and not of the side file's.
---@param direction "undo"|"redo"
---@return boolean
function Project:is_next(direction)
  local steps, edits = self.history[direction], self.session.edits
  return steps[1] ~= nil and steps[#steps].edits == (edits and edits.present)
end

---Undoes or redoes the last change, to the setup or to the side file.
---@param direction "undo"|"redo"
function Project:travel(direction)
  local edits = self.session.edits
  local change = self:is_next(direction) and table.remove(self.history[direction])
  if edits and (not change or change.paired) then edits[direction](edits) end
  if not change then return end
  local other = self.history[direction == "undo" and "redo" or "undo"]
  self:apply(change.changes, other)
  other[#other].paired = change.paired
end

---A free folder for a new project, in the working folder and named for its character.
---@param head? string|false
---@return string
function Project.folder_for(head)
  local name = head and paths.base(head):gsub("%.[^.]*$", "") or "mannequin"
  local stem = ("%s/%s-hair"):format((core.real_path(".") or "."):gsub("/$", ""), name)
  local folder, ordinal = stem, 1
  while not project.is_free(folder) do
    ordinal = ordinal + 1
    folder = ("%s-%d"):format(stem, ordinal)
  end
  return folder
end

---@param session viewer.Session
---@return viewer.Project
return function(session)
  local self = setmetatable({ session = session, history = { undo = {}, redo = {} } }, Project)
  pcall(self.parse, self) -- a script that cannot be read is reported when it is run
  return self
end
