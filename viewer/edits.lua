-- The side file as the viewer changes it: each change is saved at once, and can be undone.
-- Lists of edits, and the edits in them, are never modified, so the history is just older lists.

local side_file = require "tousle.side_file"
local replay = require "tousle.replay"
local util = require "tousle.util"

---@class viewer.Edits
---@field path string
---@field list tousle.Edit[] with any gesture in progress
---@field saved tousle.Edit[] what the file holds
---@field refused? string why the file cannot be read, and so must not be written
---@field undos tousle.Edit[][]
---@field redos tousle.Edit[][]
---@field on_change function
---@field on_save function
local Edits = {}
Edits.__index = Edits

local MOST_UNDOS = 200

---Reads the file again, as after an edit by hand.
function Edits:read()
  local ok, list = pcall(side_file.read, self.path)
  self.refused = not ok and tostring(list) or nil
  if ok then
    self.list, self.saved, self.undos, self.redos = list, list, {}, {}
  end
end

---Tries a list without saving it, as a drag does until the button comes up.
---@param list tousle.Edit[]
function Edits:preview(list)
  if self.refused then return end
  self.list = list
  self.on_change()
end

---@param history tousle.Edit[][] where what the file held goes
function Edits:save(history)
  local ok, message = pcall(side_file.write, self.path, self.list)
  if not ok then
    self:preview(self.saved)
    error(message, 0)
  end
  table.insert(history, self.saved)
  if #history > MOST_UNDOS then table.remove(history, 1) end
  self.saved = self.list
  self.on_save()
end

---Saves what has been previewed, as one step of the history.
function Edits:commit()
  if self.list == self.saved or self.refused then return end
  self:save(self.undos)
  self.redos = {}
end

---@param from tousle.Edit[][]
---@param to tousle.Edit[][]
function Edits:travel(from, to)
  if #from == 0 or self.refused then return end
  self:preview(table.remove(from))
  self:save(to)
end

function Edits:undo()
  self:travel(self.undos, self.redos)
end

function Edits:redo()
  self:travel(self.redos, self.undos)
end

---The saved list without the edits that `unwanted` picks, and with some more at its end.
---@param unwanted? fun(edit: tousle.Edit): any
---@param ... tousle.Edit
---@return tousle.Edit[]
function Edits:changed(unwanted, ...)
  local list = {}
  for _, edit in ipairs(self.saved) do
    if not (unwanted and unwanted(edit)) then list[#list + 1] = edit end
  end
  for _, edit in ipairs { ... } do
    list[#list + 1] = edit
  end
  return list
end

---The edit that tunes an option of a call, if there is one.
---@param address string
---@param path string
---@return tousle.Edit?
function Edits:tuning(address, path)
  for _, edit in ipairs(self.list) do
    if edit.node == address and (edit.set or edit.scale) == path then return edit end
  end
end

---Sets or scales an option, or with no value gives it back to the script.
---@param call tousle.Call
---@param path string
---@param verb "set"|"scale"
---@param value any
function Edits:tune(call, path, verb, value)
  local was = replay.fingerprint(replay.get(call.written, path))
  local edit = value ~= nil and { node = call.address, [verb] = path, value = value, was = was }
  self:preview(self:changed(function(other)
    local own = other.node == call.address and (other.set or other.scale)
    return own and (own == path or own:sub(1, #path + 1) == path .. ".")
  end, edit or nil))
end

---@param call tousle.Call
function Edits:toggle_bypass(call)
  self:preview(self:changed(function(edit)
    return edit.node == call.address and edit.bypass ~= nil
  end, not call.bypassed and { node = call.address, bypass = true } or nil))
end

---An edit that adds an operator after a call, under an address that no edit uses yet.
---@param after string
---@param name string
---@return tousle.Edit
function Edits:addition(after, name)
  local used, address, ordinal = {}, "+" .. name, 1
  for _, edit in ipairs(self.saved) do
    used[edit.as or edit.node] = true
  end
  while used[address] do
    ordinal = ordinal + 1
    address = ("+%s#%d"):format(name, ordinal)
  end
  return { node = after, add = name, as = address }
end

---Removes an added node. What was added after it moves up to its input.
---@param address string
function Edits:remove_node(address)
  local parent
  local list = self:changed(function(edit)
    if edit.as == address then parent = edit.node end
    return edit.as == address or edit.from == address or edit.node == address and not edit.add
  end)
  self:preview(util.map(list, function(edit)
    return edit.node == address and util.merge(edit, { node = parent }) or edit
  end))
end

---@param script string
---@param on_change function
---@param on_save function
---@return viewer.Edits
return function(script, on_change, on_save)
  local made = { path = side_file.path(script), list = {}, undos = {}, redos = {} }
  made.saved, made.on_change, made.on_save = made.list, on_change, on_save
  return setmetatable(made, Edits)
end
