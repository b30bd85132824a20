-- The balls, capsules and planes in a script's options and in its edits, and how to change each.
-- Finding them calls the script's functions of time, so it runs inside a task. No OpenGL.

local colliders = require "tousle.motion.colliders"
local option_path = require "tousle.edits.option_path"
local terms = require "tousle.field.terms"
local time = require "tousle.graph.time"
local tuning = require "tousle.edits.apply"
local util = require "tousle.util"

local shapes = {}

---@class viewer.Shape
---@field id string the same while the script and the list of edits keep their form
---@field call tousle.Call
---@field option string the option that it is in
---@field path? string what the paths of its members start with, if the script wrote it
---@field edit? tousle.Edit whose value it is, if not
---@field trail? number[][]
---@field now table its members at the current frame: `center`, `radius`, `from`, `during`...

-- The members of every kind of collider, and a grab's times; and those of them that are places.
local MEMBERS, PLACES = { during = true }, {}
for _, kind in ipairs(colliders.KINDS) do
  for _, option in ipairs(kind.options or {}) do
    MEMBERS[option.name] = true
    PLACES[#PLACES + 1] = option.type == "vector" and option.unit == "m" and option.name or nil
  end
end
shapes.PLACES = PLACES

local DEEPEST, MOST_ITEMS, TRAIL_STEPS = 4, 100, 48

---@param value any
---@return boolean
local function is_place(value)
  return time.varies(value) or util.is_plain(value) and #value == 3 and type(value[1]) == "number"
end

---@param value any
---@return boolean
local function is_shape(value)
  return util.is_plain(value)
    and (
      is_place(value.center)
      or is_place(value.from) and is_place(value.to) and value.radius ~= nil
      or is_place(value.point)
    )
end

---Adds the path, with a dot after it, of each shape in a value.
---@param value any
---@param path string
---@param depth integer
---@param paths string[]
local function search(value, path, depth, paths)
  if terms.is_field(value) then
    for index in ipairs(option_path.balls(value)) do
      paths[#paths + 1] = path .. (index == 1 and "ball." or ("ball#%d."):format(index))
    end
  elseif util.is_plain(value) and depth <= DEEPEST and #value <= MOST_ITEMS then
    paths[#paths + 1] = is_shape(value) and path or nil
    for _, key in ipairs(util.sorted_keys(value)) do
      search(value[key], path .. key .. ".", depth + 1, paths)
    end
  end
end

---@param call tousle.Call
---@return string[]
local function paths_of(call)
  local paths = { is_shape(call.written) and "" or nil }
  for _, option in ipairs(call.operator.options) do
    local value = option.name ~= "landmarks" and call.written[option.name] or nil
    local single = option.item and not option_path.is_list(value)
    search(single and { value } or value, option.name .. ".", 1, paths)
  end
  return paths
end

---@param source table
---@param seconds number
---@return table
local function sampled(source, seconds)
  local now = { normal = { 0, 1, 0 } }
  for name in pairs(MEMBERS) do
    now[name] = tuning.at(source[name], seconds) or now[name]
  end
  now.during = type(now.during) == "number" and { now.during } or now.during
  return now
end

---@param replay tousle.Replay
---@param seconds number
---@return viewer.Shape[]
function shapes.find(replay, seconds)
  local found, counts = {}, {}
  for _, call in ipairs(replay.calls) do
    for _, path in ipairs(call.bypassed and {} or paths_of(call)) do
      local now = sampled(option_path.get(call.given, path) or {}, seconds)
      now.radius = now.radius or tuning.at(option_path.get(call.options, path .. "radius"), seconds)
      local shape = { id = call.address .. " " .. path, call = call, path = path, now = now }
      shape.option, found[#found + 1] =
        path:match("^[^.]+") or "ball", is_shape(now) and shape or nil
    end
  end
  for _, edit in ipairs(replay.edits) do
    local option, call = edit.ball or edit.append or edit.set, replay.by_address[edit.node]
    local value = option and call and not (replay.faults[edit] or edit.muted) and edit.value
    if type(value) == "table" and (value.center or value.from or type(value.point) == "table") then
      local stem = edit.node .. " +" .. option
      local now = sampled(tuning.realise(value), seconds)
      counts[stem] = (counts[stem] or 0) + 1
      found[#found + 1] = is_shape(now)
          and { id = stem .. counts[stem], call = call, option = option, edit = edit, now = now }
        or nil
    end
  end
  return found
end

---Where a shape goes over the timeline, if it moves.
---@param shape viewer.Shape
---@param timeline viewer.Timeline
---@return number[][]?
function shapes.trail(shape, timeline)
  local source = shape.edit and tuning.realise(shape.edit.value)
    or option_path.get(shape.call.given, shape.path --[[@as string]])
  local place, points = source.center or source.from or source.point, {}
  if not time.varies(place) then return nil end
  for step = 0, TRAIL_STEPS do
    local frame = timeline.first + (timeline.last - timeline.first) * step / TRAIL_STEPS
    points[step + 1] = place(frame / timeline.fps)
  end
  return points
end

---Whether the script animates a member, which an edit then shifts or scales and does not replace.
---@param shape viewer.Shape
---@param member string
---@return boolean
function shapes.is_driven(shape, member)
  return not shape.edit and time.varies(option_path.get(shape.call.written, shape.path .. member))
end

---What the side file has for a member.
---@param edits viewer.Edits
---@param shape viewer.Shape
---@param member string
---@return any
function shapes.setting(edits, shape, member)
  if shape.edit then return shape.edit.value[member] end
  return (edits:tuning(shape.call.address, shape.path .. member) or {}).value
end

---The saved edit that holds a shape. The shape's own may be a preview that has been replaced.
---@param edits viewer.Edits
---@param shape viewer.Shape
---@return tousle.Edit?
function shapes.saved(edits, shape)
  local count = 0
  for _, edit in ipairs(edits.saved) do
    local value = (edit.ball or edit.append or edit.set) == shape.option and edit.value
    if edit.node == shape.call.address and type(value) == "table" then
      count = count + 1
      if shape.id == edit.node .. " +" .. shape.option .. count then return edit end
    end
  end
end

---Previews a new setting of a member.
---@param edits viewer.Edits
---@param shape viewer.Shape
---@param member string
---@param value any
---@param too? boolean keep what has been previewed already
function shapes.change(edits, shape, member, value, too)
  local list = too and edits.list or edits.saved
  if not shape.edit then
    local relative = member == "radius" and "scale" or "shift"
    local verb = shapes.is_driven(shape, member) and relative or "set"
    return edits:tune(shape.call, shape.path .. member, verb, value, list)
  end
  local saved = shapes.saved(edits, shape)
  edits:preview(util.map(list, function(edit)
    return edit == saved and util.merge(edit, { value = { [member] = value } }) or edit
  end))
end

return shapes
