-- The settings of each cell (one rig in one shot), found without building its graph.

local bodies = require "tousle.shots.bodies"
local util = require "tousle.util"

local grid = {}

---@param rig tousle.Rig
---@param shot tousle.Shot
---@return boolean
function grid.is_on(rig, shot)
  local absent = rig.character and util.is_plain(shot.body) and not bodies.given(rig, shot)
  return rig.enabled and shot.presets[rig.name] ~= "off" and not absent
end

---The cell's options for `simulate`, as far as the table gives them.
---@param rig tousle.Rig
---@param shot tousle.Shot
---@return any preset
---@return table overrides
function grid.choice(rig, shot)
  local own = shot.presets[rig.name]
  if own == nil or own == "off" then return rig.preset, {} end
  if not util.is_plain(own) then return own, {} end
  local overrides = util.merge(own --[[@as table]])
  local preset = overrides.preset
  overrides.preset = nil
  if preset == nil then return rig.preset, overrides end
  return preset, overrides
end

---@param preset any
---@return string
function grid.preset_name(preset)
  if type(preset) == "string" then return preset end
  if not preset then return "bare" end
  return type(preset.preset) == "string" and preset.preset .. "*" or "custom"
end

---@param rig tousle.Rig
---@param shot tousle.Shot
---@return string?
function grid.label(rig, shot)
  if not grid.is_on(rig, shot) then return nil end
  local preset, overrides = grid.choice(rig, shot)
  local name = grid.preset_name(preset)
  return next(overrides) and not name:find("%*$") and name .. "*" or name
end

---The shot whose hair this cell takes over, if the rig is in it.
---@param rig tousle.Rig
---@param shot tousle.Shot
---@return tousle.Shot?
function grid.source(rig, shot)
  return shot.continues and grid.is_on(rig, shot.continues) and shot.continues or nil
end

---@param shot tousle.Shot
---@return integer[] the first and last frame, with the handles
function grid.frames(shot)
  return { shot.frames[1] - shot.handles[1], shot.frames[2] + shot.handles[2] }
end

return grid
