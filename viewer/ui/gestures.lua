-- Turning a tool's gesture into edits of the side file.

local util = require "tousle.util"
local vector = require "viewer.ui.vector"

local gestures = {}

---A point or an offset to a hundredth of a millimetre, which keeps the side file readable.
---@param point number[]
---@return number[]
function gestures.rounded(point)
  return util.map(point, function(part)
    return math.floor(part * 1e5 + 0.5) / 1e5
  end)
end

---Adds a point to a path unless it is too near the last. The path is a new list if it does.
---@param gesture { path: number[][] }
---@param point number[]
---@param spacing number
---@return boolean
function gestures.extend(gesture, point, spacing)
  local last = gesture.path[#gesture.path]
  if last and vector.length(vector.sub(point, last)) < spacing then return false end
  gesture.path = util.merge(gesture.path)
  gesture.path[#gesture.path + 1] = gestures.rounded(point)
  return true
end

---A node of some operator after a call, for a gesture to fill in.
---@class viewer.Slot
---@field address string
---@field addition? tousle.Edit nil if the last node that was added there will do

---@param app viewer.App
---@param call tousle.Call
---@param name string
---@return viewer.Slot
function gestures.new_slot(app, call, name)
  local edits, address = assert(app.session.edits), call.address
  for _, edit in ipairs(edits.saved) do -- which may be a gesture ahead of the calls
    if edit.add and not edit.branch and edit.node == address then address = edit.as end
  end
  local addition = edits:addition(address, name)
  return { address = addition.as, addition = addition }
end

---@param app viewer.App
---@param call tousle.Call
---@param name string
---@param fits? fun(address: string): any whether a node of that operator may be used again
---@return viewer.Slot
function gestures.slot(app, call, name, fits)
  local slot = gestures.new_slot(app, call, name)
  local last = assert(slot.addition).node
  local usable = not (app.session.replay.by_address[last] or {}).bypassed
  for _, edit in ipairs(usable and app.session.edits.saved or {}) do
    if edit.as == last and edit.add == name and (not fits or fits(last)) then
      return { address = last }
    end
  end
  return slot
end

---Shows a gesture as it stands. It is saved when the button comes up.
---@param app viewer.App
---@param slot viewer.Slot
---@param settings? table<string, any> options to set
---@param more? table[] edits without their `node`, such as appends
function gestures.preview(app, slot, settings, more)
  local edits = assert(app.session.edits)
  local list, placed = edits:changed(nil, slot.addition), {}
  for index, edit in ipairs(settings and list or {}) do -- each keeps its line, for a small diff
    local value = edit.node == slot.address and edit.set and assert(settings)[edit.set]
    if value then
      list[index], placed[edit.set] = { node = slot.address, set = edit.set, value = value }, true
    end
  end
  for _, name in ipairs(util.sorted_keys(settings or {})) do
    list[#list + 1] = not placed[name]
        and { node = slot.address, set = name, value = assert(settings)[name] }
      or nil
  end
  for _, edit in ipairs(more or {}) do
    list[#list + 1] = util.merge(edit, { node = slot.address })
  end
  local own = app:memory("tools")
  own.touched = slot.address
  if own.paused then app.session.viewed = slot.address end
  edits:preview(list)
end

---What a node's option has been set to in the side file.
---@param app viewer.App
---@param address string
---@param name string
---@return any
function gestures.setting(app, address, name)
  return (assert(app.session.edits):tuning(address, name) or {}).value
end

---The node that leaves out deleted strands.
---@param app viewer.App
---@param call tousle.Call
---@return viewer.Slot
function gestures.deletion(app, call)
  return gestures.slot(app, call, "select", function(address)
    return gestures.setting(app, address, "invert")
  end)
end

return gestures
