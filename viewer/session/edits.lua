-- The side file as the viewer changes it: each change is saved at once, and can be undone.
-- Lists of edits, and the edits in them, are never modified, so the history is just older lists.
-- Each has notes of the script that it was made on, so it still applies after that has changed.

local errors = require "tousle.errors"
local keying = require "viewer.session.keying"
local new_history = require "viewer.session.history"
local notes = require "tousle.edits.notes"
local option_path = require "tousle.edits.option_path"
local readdress = require "tousle.edits.readdress"
local side_file = require "tousle.edits.side_file"
local tuning = require "tousle.edits.apply"
local util = require "tousle.util"
local watch = require "viewer.session.watch"

---@class viewer.Edits
---@field path string
---@field list tousle.Edits with any gesture in progress
---@field saved tousle.Edits what the file holds
---@field refused? string why the file cannot be read, and so must not be written
---@field undos viewer.Revision[]
---@field redos viewer.Revision[]
---@field present viewer.Revision the file as it is, of which `saved` may be a version for today's script
---@field private stamp? string of the file, when it was last read or written here
---@field private history viewer.History
---@field private replay? tousle.Replay the last run
---@field private known? tousle.Notes those of the lists whose addresses are that run's
---@field private running? tousle.Edits what `list` was when the last run began
---@field on_change function
---@field on_save function
---@field private known_keys? table
local Edits = {}
Edits.__index = Edits

local MOST_UNDOS = 200

---Reads the file if it has changed, and the history too if that has not been read. A change that was
---made elsewhere becomes a step, which can be undone.
function Edits:read()
  local stamp = watch.stamp_of(self.path)
  if stamp == self.stamp and not self.refused then return end
  local ok, list = pcall(side_file.read, self.path)
  self.stamp = stamp
  self.refused = not ok and tostring(list) or nil
  if not ok then return end
  if not self.history.was_read then
    local steps, now = self.history:read()
    for index, step in ipairs(steps) do
      table.insert(index < now and self.undos or self.redos, index < now and index or 1, step)
    end
    self.history.was_read, self.present = true, table.remove(self.redos) or { list = list }
  end
  local step = { list = list }
  if self.history:are_same(step, self.present) then
    step.change = self.present.change
  else
    self.undos[#self.undos + 1], self.redos = self.present, {}
  end
  self.list, self.saved, self.present = list, list, step
end

---The list to run the script with. Between gestures it is the file's own, as for any command.
---@return tousle.Edits
function Edits:to_run()
  self.running = self.list
  return self.list == self.saved and self.present.list or self.list
end

---Learns from a run of the script where the edits' nodes and places are now. The next gesture saves that.
---@param calls tousle.Replay
function Edits:follow(calls)
  self.replay = calls
  if self.list ~= self.running then return end
  local list = calls.changed and notes.current(calls) or self:to_run()
  self.saved = self.list == self.saved and list or self.saved
  self.list, self.known = list, list.notes
end

---Tries a list without saving it, as a drag does until the button comes up.
---@param list tousle.Edits it takes the saved list's notes, if it has none
function Edits:preview(list)
  if self.refused then return end
  list.notes = list.notes or self.saved.notes
  self.list = list
  self.on_change()
end

---Writes a step to the side file, and makes it the present one. It never writes over what it has not read.
---@param step viewer.Revision
---@param past viewer.Revision[] where the last one goes
function Edits:write(step, past)
  local ok, message = pcall(function()
    if watch.stamp_of(self.path) ~= self.stamp then
      error(self.path .. ": another program has just changed it; try again", 0)
    end
    side_file.write(self.path, step.list)
  end)
  if not ok then
    self:preview(self.saved)
    error(message, 0)
  end
  self.stamp = watch.stamp_of(self.path)
  table.insert(past, self.present)
  if #past > MOST_UNDOS then table.remove(past, 1) end
  self.list, self.saved, self.present = step.list, step.list, step
  self.on_save()
end

function Edits:write_history()
  local steps = util.merge(self.undos)
  steps[#steps + 1] = self.present
  for index = #self.redos, 1, -1 do
    steps[#steps + 1] = self.redos[index]
  end
  local ok, message = pcall(self.history.write, self.history, steps, #self.undos + 1)
  if not ok then errors.warn({}, tostring(message) .. "; undo will not outlast this window") end
end

---@param change? viewer.Change
---@param past viewer.Revision[]
function Edits:save(change, past)
  if self.refused then return end
  local list = self.list
  if self.replay and list.notes == self.known then list = notes.take(list, self.replay) end
  local was_known, was_running = list ~= self.list, self.running == self.list
  self:write({ list = list, change = change }, past)
  self.known, self.running =
    was_known and list.notes or self.known, was_running and list or self.running
  self.redos = {}
  self:write_history()
end

---Saves what has been previewed, as one step of the history.
---@param change? viewer.Change one that was made to the script in the same step
function Edits:commit(change)
  if change or self.list ~= self.saved then self:save(change, self.undos) end
end

---Saves the edits as they now are. If the last step changed the script, they become a part of it.
function Edits:amend()
  local change = self.present.change
  if change then return self:save(change, {}) end
  self:commit()
end

---Goes one step back or forth.
---@param direction "undo"|"redo"
---@return table? the values that the script's setup table is to have again
function Edits:travel(direction)
  local from, to = self.undos, self.redos
  if direction == "redo" then
    from, to = to, from
  end
  local step = not self.refused and from[#from]
  if not step then return nil end
  if not self.history:list_of(step) then
    table.remove(from)
    error(
      ("%s is damaged, so one step is lost; try again for the next"):format(self.history.path),
      0
    )
  end
  local change = (direction == "undo" and self.present or step).change
  self:write(step, to)
  table.remove(from)
  self:write_history()
  self.on_change()
  return change and change[direction]
end

---The saved list without the edits that `unwanted` picks, and with some more at its end.
---@param unwanted? fun(edit: tousle.Edit): any
---@param ... tousle.Edit
---@return tousle.Edit[]
function Edits:changed(unwanted, ...)
  local list, saved, count = {}, self.saved, 0
  for index = 1, #saved do
    if not (unwanted and unwanted(saved[index])) then
      count = count + 1
      list[count] = saved[index]
    end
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
    if edit.node == address and (edit.set or edit.scale or edit.shift) == path then return edit end
  end
end

---Sets, scales or shifts an option, or with no value gives it back to the script.
---@param call tousle.Call
---@param path string
---@param verb "set"|"scale"|"shift"
---@param value any
---@param base? tousle.Edit[] the list to change, if not the saved one
function Edits:tune(call, path, verb, value, base)
  local was = tuning.fingerprint(option_path.get(call.written, path))
  local edit = value ~= nil and { node = call.address, [verb] = path, value = value, was = was }
  local list = {}
  for _, other in ipairs(base or self.saved) do
    local own = other.node == call.address and (other.set or other.scale or other.shift)
    if own == path then -- it keeps its line, for a small diff
      list[#list + 1], edit = edit or nil, nil
    elseif not (own and verb == "set" and own:sub(1, #path + 1) == path .. ".") then
      list[#list + 1] = other
    end
  end
  list[#list + 1] = edit or nil
  self:preview(list)
end

---@param call tousle.Call
function Edits:toggle_bypass(call)
  self:preview(self:changed(function(edit)
    return edit.node == call.address and edit.bypass ~= nil
  end, not call.bypassed and { node = call.address, bypass = true } or nil))
end

---For each frame that has keys, the set of addresses whose edits have them.
---@param fps number
---@return table<integer, table<string, boolean>>
function Edits:keyed(fps)
  local known = self.known_keys
  if not known or known.list ~= self.list or known.fps ~= fps then
    known = { list = self.list, fps = fps, frames = keying.frames(self.list, fps) }
    self.known_keys = known
  end
  return known.frames
end

---@param address string
---@param frame integer
---@param fps number
function Edits:unkey(address, frame, fps)
  self:preview(util.map(self.saved, function(edit)
    if edit.node ~= address or edit.value == nil then return edit end
    local made = util.merge(edit)
    made.value = keying.without(edit.value, frame, fps)
    return made
  end))
end

---An edit that adds an operator after a call, under an address that no edit uses yet.
---@param after string
---@param name string
---@param taken? string one more address to avoid
---@return tousle.Edit
function Edits:addition(after, name, taken)
  local used, address, ordinal = { [taken or ""] = true }, "+" .. name, 1
  for _, edit in ipairs(self.saved) do
    used[edit.as or edit.node] = true
  end
  while used[address] do
    ordinal = ordinal + 1
    address = ("+%s#%d"):format(name, ordinal)
  end
  return { node = after, add = name, as = address }
end

---A list without an added node. What was added after it moves up to its input, or goes with it if
---it starts a branch.
---@param list tousle.Edit[]
---@param addition tousle.Edit
---@return tousle.Edit[]
local function without_node(list, addition)
  local gone, kept = { [addition.as] = true }, {}
  for _, edit in ipairs(addition.branch and list or {}) do
    if edit.add and gone[edit.node] then gone[edit.as] = true end
  end
  for _, edit in ipairs(list) do
    if edit.add and gone[edit.node] and not addition.branch then
      kept[#kept + 1] = util.merge(edit, { node = addition.node })
    elseif not (gone[edit.node] or gone[edit.as] or gone[edit.from]) then
      kept[#kept + 1] = edit
    end
  end
  return kept
end

---Removes some edits, and with any that adds a node, those of that node.
---@param unwanted table<tousle.Edit, any>
function Edits:discard(unwanted)
  local list = self:changed(function(edit)
    return unwanted[edit] and not edit.add
  end)
  for _, edit in ipairs(self.saved) do
    for _, current in ipairs(unwanted[edit] and edit.add and list or {}) do
      if current.as == edit.as then list = without_node(list, current) end
    end
  end
  self:preview(list)
end

---Previews the saved list with some edits replaced.
---@param others table<tousle.Edit, tousle.Edit>
function Edits:replace(others)
  self:preview(util.map(self.saved, function(edit)
    return others[edit] or edit
  end))
end

---Gives the edits of a node that is gone to another call. What they tune is then tuned there.
---@param address string
---@param call tousle.Call
function Edits:attach(address, call)
  local list = readdress.moved(self.saved, { [address] = call.address })
  for index, edit in ipairs(list) do
    local path = edit ~= self.saved[index] and (edit.set or edit.scale or edit.shift)
    if path and edit.node == call.address then
      edit.was = tuning.fingerprint(option_path.get(call.written, path))
    end
  end
  if self.saved.notes == self.known then self.known = list.notes end
  self:preview(list)
end

---@param script string
---@param on_change function
---@param on_save function
---@return viewer.Edits
return function(script, on_change, on_save)
  local made = { path = side_file.path(script), list = {}, undos = {}, redos = {} }
  made.history, made.present = new_history(script), { list = made.list }
  made.saved, made.on_change, made.on_save = made.list, on_change, on_save
  return setmetatable(made, Edits)
end
