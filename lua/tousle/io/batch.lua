-- Writing several files as one. Each is made under its own name in a hidden folder beside its place,
-- along with any that its format adds, and they are moved into place only once all are whole.

local core = require "tousle.native"
local errors = require "tousle.errors"
local paths = require "tousle.paths"
local script = require "tousle.script"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local batch = {}

---@class tousle.Batch
---@field stages table<string, { path: string, folder: string, fresh: boolean, where?: string }>
local Batch = {}
Batch.__index = Batch

---@param folder string
---@return string[] the paths of the files in it and in its folders, relative to it
local function files_in(folder)
  local found = {}
  for _, entries in ipairs { core.list(folder), core.list(folder, true) } do
    for _, entry in ipairs(entries) do
      local is_folder = core.stat(folder .. "/" .. entry) == "folder"
      for _, inner in ipairs(is_folder and files_in(folder .. "/" .. entry) or { false }) do
        found[#found + 1] = inner and entry .. "/" .. inner or entry
      end
    end
  end
  table.sort(found)
  return found
end

---Removes a file, or a folder with all that it holds.
---@param path string
function batch.remove(path)
  if os.remove(path) then return end
  for _, entries in ipairs { core.list(path), core.list(path, true) } do
    for _, entry in ipairs(entries) do
      batch.remove(path .. "/" .. entry)
    end
  end
  os.remove(path)
end

---@param file tousle.File
---@return string the file that is replaced: the one that a link names, so that the link stays
local function target_of(file)
  script.spare(file)
  if (core.stat(file.path) or "file") ~= "file" then
    errors.raise(file, "cannot be written: it is a folder or device")
  end
  return core.real_path(file.path) or file.path
end

---The file to write in place of one. Errors still name the real one.
---@param file tousle.File
---@return tousle.File
function Batch:stage(file)
  local folder, beside = paths.folder(file.path), paths.folder(target_of(file))
  local id = folder .. "\0" .. beside
  if not self.stages[id] then
    local unique = core.salt(("%s %.17g %s"):format(tostring(self), core.clock(), id))
    local path = ("%s/.tousle-%.0f-0.part"):format(beside, unique)
    self.stages[id] =
      { path = path, folder = folder, fresh = not core.stat(folder), where = file.where }
  end
  return util.merge(file, { path = self.stages[id].path .. "/" .. paths.base(file.path) })
end

---Moves the files into place, noting each move first so that it can be undone.
---@param moves table[]
function Batch:publish(moves)
  for _, id in ipairs(util.sorted_keys(self.stages)) do
    local stage = self.stages[id]
    for _, name in ipairs(files_in(stage.path)) do
      local path = stage.folder .. "/" .. name
      local move = { path = path, label = path:gsub("^%./", ""), where = stage.where }
      move.from, move.to = stage.path .. "/" .. name, target_of(move)
      move.backup, move.new = ("%s-old-%d"):format(stage.path, #moves), not core.stat(path)
      moves[#moves + 1] = move
      task.now(core.replace_file(move), move)
    end
  end
end

function Batch:discard()
  for id, stage in pairs(self.stages) do
    batch.remove(stage.path)
    if stage.fresh and core.stat(stage.folder) == "folder" then os.remove(stage.folder) end -- if empty
    -- Windows may keep a folder until a file that was open in it is collected. `__gc` then tries again.
    if not core.stat(stage.path) then self.stages[id] = nil end
  end
end

Batch.__gc = Batch.discard -- a task that is cancelled does not unwind

---Calls `work`, and then puts all the files that it staged in place; or none, if anything fails.
---@param work fun(files: tousle.Batch)
---@return string[] their paths
function batch.write(work)
  local files, moves = setmetatable({ stages = {} }, Batch), {}
  local ok, message = pcall(function()
    work(files)
    files:publish(moves)
  end)
  for index = #moves, 1, -1 do
    local move = moves[index]
    -- A backup is kept only if it could not be put back.
    if ok or os.rename(move.backup, move.to) then
      os.remove(move.backup)
    elseif move.new then
      os.remove(move.to)
    end
  end
  files:discard()
  if not ok then error(message, 0) end
  return util.map(moves, function(move)
    script.wrote(move.path)
    return move.path
  end)
end

return batch
