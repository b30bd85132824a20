-- A session's project: the `setup` table of its script, which the window rewrites. A character
-- that has been opened by itself is a draft, whose setup is held here until it is saved.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local paths = require "tousle.paths"
local project = require "tousle.cli.project"
local setup = require "tousle.cli.project.setup"
local util = require "tousle.util"

---@class viewer.Change some entries of the setup
---@field undo table as they were
---@field redo table as they became

---@class viewer.Project
---@field session viewer.Session
---@field setup? tousle.Setup absent if the session shows some other script or file
---@field is_draft? boolean
---@field doubtful? boolean no head was plainly found in the draft
---@field private stamp? string of the file that `setup` came from
---@field private written? string the same, when this window last wrote it
---@field private history table<"undo"|"redo", viewer.Change[]> a draft's; a script's is with its edits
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

---@param entries tousle.Setup
---@return table what they replace
function Project:put(entries)
  local path, before = assert(self.session.path), {}
  self:parse()
  local made = util.merge(self.setup or error("the script has no setup table now", 0))
  for name, value in pairs(entries) do
    before[name], made[name] = made[name] or false, value
  end
  if not self.is_draft then
    project.write(path, assert(setup.changed(project.text(path), entries)))
    self.written = select(2, core.stat(path))
  end
  self.setup = made
  self.session:reload()
  return before
end

---Gives some entries other values, as one step of the history with any edits that are being previewed.
---@param entries tousle.Setup
function Project:change(entries)
  local change = { undo = self:put(entries), redo = entries }
  if self.session.edits then return self.session.edits:commit(change) end
  table.insert(self.history.undo, change)
  self.history.redo = {}
end

---Whether the last thing that happened to the project was a change to its setup in this window.
---@return boolean
function Project:was_just_changed()
  local edits = self.session.edits
  if not edits then return self.history.undo[1] ~= nil end
  return edits.present.change ~= nil and self.written == self.stamp
end

---Undoes or redoes the last step, of the setup and of the side file.
---@param direction "undo"|"redo"
function Project:travel(direction)
  local entries = self.session.edits and self.session.edits:travel(direction)
  local change = table.remove(self.history[direction])
  if change then table.insert(self.history[direction == "undo" and "redo" or "undo"], change) end
  if entries or change then self:put(entries or change[direction]) end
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
