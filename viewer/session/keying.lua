-- Keys as the side file holds them: `{ keys = { { seconds, value } }, ease = true }`.

local tuning = require "tousle.edits.apply"
local util = require "tousle.util"

local keying = {}

local EASE = 0.5 -- seconds over which a first key comes and goes
local SAME = 1e-4 -- seconds within which two keys are one

---@param seconds number
---@return number
function keying.rounded(seconds)
  return math.floor(seconds * 1e6 + 0.5) / 1e6
end

---`value`; or with Key on, or if there are keys already, keys that have it at the current frame.
---@param app viewer.App
---@param before any a number, a vector, or keys
---@param value number|number[]
---@param neutral? any what it is away from its first key; held if absent
---@return any
function keying.put(app, before, value, neutral)
  local keys, now = type(before) == "table" and before.keys or nil, app.session.timeline:seconds()
  if not keys and not app:memory("tools").keying then return value end
  keys = keys
    or neutral and {
      { keying.rounded(now - EASE), before or neutral },
      { keying.rounded(now + EASE), before or neutral },
    }
    or {}
  local made = { { keying.rounded(now), value } }
  for _, key in ipairs(keys) do
    made[#made + 1] = math.abs(key[1] - now) > SAME and key or nil
  end
  table.sort(made, function(a, b)
    return a[1] < b[1]
  end)
  return { keys = made, ease = true }
end

---What a setting, keyed or not, is at the current frame.
---@param app viewer.App
---@param setting any
---@return any
function keying.now(app, setting)
  return tuning.at(tuning.realise(setting), app.session.timeline:seconds())
end

---@param value any
---@param visit fun(seconds: number)
local function each_key(value, visit)
  if type(value) ~= "table" or util.frozen[value] then return end
  for _, key in ipairs(type(value.keys) == "table" and value.keys or {}) do
    if type(key) == "table" and type(key[1]) == "number" then visit(key[1]) end
  end
  for _, part in pairs(value.keys and {} or value) do
    each_key(part, visit)
  end
end

---For each frame that has keys, the set of addresses whose edits have them.
---@param edits tousle.Edit[]
---@param fps number
---@return table<integer, table<string, boolean>>
function keying.frames(edits, fps)
  local frames = {}
  for _, edit in ipairs(edits) do
    each_key(edit.value, function(seconds)
      local frame = math.floor(seconds * fps + 0.5)
      frames[frame] = frames[frame] or {}
      frames[frame][edit.node] = true
    end)
  end
  return frames
end

---A value without its keys at a frame. What loses its last key keeps that key's value.
---@param value any
---@param frame integer
---@param fps number
---@return any
function keying.without(value, frame, fps)
  if type(value) ~= "table" or util.frozen[value] then return value end
  local made = {}
  if type(value.keys) ~= "table" then
    for key, part in pairs(value) do
      made[key] = keying.without(part, frame, fps)
    end
    return made
  end
  for _, key in ipairs(value.keys) do
    made[#made + 1] = math.floor(key[1] * fps + 0.5) ~= frame and key or nil
  end
  return made[1] and { keys = made, ease = value.ease } or value.keys[1][2]
end

---A value with its keys at one frame moved to another, where they replace any that are there.
---@param value any
---@param from integer
---@param to integer
---@param fps number
---@return any
function keying.moved(value, from, to, fps)
  if type(value) ~= "table" or util.frozen[value] then return value end
  local made, moving = {}, nil
  if type(value.keys) ~= "table" then
    for key, part in pairs(value) do
      made[key] = keying.moved(part, from, to, fps)
    end
    return made
  end
  for _, key in ipairs(value.keys) do
    local frame = math.floor(key[1] * fps + 0.5)
    moving = frame == from and { keying.rounded(to / fps), key[2] } or moving
    made[#made + 1] = frame ~= from and frame ~= to and key or nil
  end
  if not moving then return value end
  made[#made + 1] = moving
  table.sort(made, function(a, b)
    return a[1] < b[1]
  end)
  return { keys = made, ease = value.ease }
end

return keying
