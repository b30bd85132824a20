-- Wedges: takes of one shot that differ in one of the solver's settings.

local errors = require "tousle.errors"
local grid = require "tousle.shots.grid"
local util = require "tousle.util"

local wedge = {}

local PLACE = { label = "--wedge" }
local MOST_TAKES, USUAL_TAKES = 32, 5

---@param text string like "1,2,4", "1..4" or "1..4:7"
---@return any[]
local function values_of(text)
  local values, low, high, count = {}, text:match("^([^,]-)%.%.([^:]*):?(%d*)$")
  if low then
    low, high, count = tonumber(low), tonumber(high), tonumber(count) or USUAL_TAKES
    if not (low and high) then
      errors.raise(PLACE, "a range is like 1..4, or 1..4:7 for 7 takes")
    end
    for index = 1, math.min(count, MOST_TAKES + 1) do
      values[index] =
        tonumber(("%.6g"):format(low + (high - low) * (index - 1) / math.max(count - 1, 1)))
    end
    return values
  end
  for word in text:gmatch("[^,]+") do
    local value = tonumber(word) or word ---@type any
    if word == "true" or word == "false" then value = word == "true" end
    values[#values + 1] = value
  end
  return values
end

---@param path string like "air.drag"
---@param value any
---@return table
local function nested(path, value)
  local key, rest = path:match("^([^.]*)%.?(.*)$")
  if rest ~= "" then value = nested(rest, value) end
  return { [key] = value }
end

---The takes of each shot. They continue from whatever the shot does.
---@param sequence tousle.Sequence
---@param shots tousle.Shot[]
---@param rigs tousle.Rig[] those whose setting changes
---@param text string like "stiffness=1,2,4"
---@return table<tousle.Shot, tousle.Shot[]>
function wedge.takes(sequence, shots, rigs, text)
  local path, list = text:match("^([%a_][%w_.]*)=(.+)$")
  local values, takes = values_of(list or ""), {}
  if #values < 2 or #values > MOST_TAKES then
    errors.raise(PLACE, "takes 2 to %d values, like stiffness=1,2,4 or air.drag=0..1:5", MOST_TAKES)
  end
  for _, shot in ipairs(shots) do
    takes[shot] = util.map(values, function(value, index)
      local take, any = util.merge(shot), false
      take.setting = ("%s=%s"):format(
        path,
        type(value) == "number" and ("%.6g"):format(value) or tostring(value)
      )
      take.name, take.presets = shot.name .. " " .. take.setting, util.merge(shot.presets)
      take.folder = ("wedges/%s/%d"):format(shot.stem, index)
      for _, rig in ipairs(rigs) do
        if grid.is_on(rig, shot) then
          local own = shot.presets[rig.name]
          own = util.merge(util.is_plain(own) and own or { preset = own }, nested(path, value))
          take.presets[rig.name], any = sequence:checked_preset(own, PLACE), true
        end
      end
      if not any then errors.raise(PLACE, "no such rig is on in '%s'", shot.name) end
      return take
    end)
  end
  return takes
end

return wedge
