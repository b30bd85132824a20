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
---@param after? viewer.Slot another of the same gesture
---@return viewer.Slot
function gestures.new_slot(app, call, name, after)
  local edits, address = assert(app.session.edits), call.address
  for _, edit in ipairs(edits.saved) do -- which may be a gesture ahead of the calls
    if edit.add and not edit.branch and edit.node == address then address = edit.as end
  end
  local taken = after and after.addition and after.address
  local addition = edits:addition(taken or address, name, taken)
  return { address = addition.as, addition = addition }
end

---@param app viewer.App
---@param call tousle.Call
---@param name string
---@param fits? fun(address: string): any whether a node of that operator may be used again
---@param after? viewer.Slot another of the same gesture
---@param depth? integer how many of the last nodes to try; 1 if absent
---@return viewer.Slot
function gestures.slot(app, call, name, fits, after, depth)
  local last, additions = assert(gestures.new_slot(app, call, name).addition).node, {}
  for _, edit in ipairs(app.session.edits.saved) do
    if edit.add then additions[edit.as] = edit end
  end
  for _ = 1, depth or 1 do
    local edit = additions[last]
    if not edit or edit.add ~= name then break end
    local usable = not (app.session.replay.by_address[last] or {}).bypassed
    if usable and (not fits or fits(last)) then return { address = last } end
    last = edit.node
  end
  return gestures.new_slot(app, call, name, after)
end

---What a gesture does to one node.
---@class viewer.Part
---@field slot viewer.Slot
---@field settings? table<string, any> options to set
---@field more? table[] edits without their `node`, such as appends

---@param list tousle.Edit[]
---@param part viewer.Part
local function put(list, part)
  local address, settings, placed = part.slot.address, part.settings or {}, {}
  list[#list + 1] = part.slot.addition
  for index, edit in ipairs(part.settings and list or {}) do -- each keeps its line, for a small diff
    local value = edit.node == address and edit.set and settings[edit.set]
    if value then
      list[index], placed[edit.set] = { node = address, set = edit.set, value = value }, true
    end
  end
  for _, name in ipairs(util.sorted_keys(settings)) do
    list[#list + 1] = not placed[name] and { node = address, set = name, value = settings[name] }
      or nil
  end
  for _, edit in ipairs(part.more or {}) do
    list[#list + 1] = util.merge(edit, { node = address })
  end
end

---Shows a gesture as it stands. It is saved when the button comes up.
---@param app viewer.App
---@param parts viewer.Part[]
---@param replaced? fun(edit: tousle.Edit): any picks the saved edits that it takes the place of
function gestures.preview_all(app, parts, replaced)
  local edits, own = assert(app.session.edits), app:memory("tools")
  local list = edits:changed(replaced)
  for _, part in ipairs(parts) do
    put(list, part)
  end
  own.touched = parts[1].slot.address
  if own.paused then app.session.viewed = parts[#parts].slot.address end
  edits:preview(list)
end

---The same, for one node.
---@param app viewer.App
---@param slot viewer.Slot
---@param settings? table<string, any>
---@param more? table[]
function gestures.preview(app, slot, settings, more)
  gestures.preview_all(app, { { slot = slot, settings = settings, more = more } })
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
