-- Rigs that keep out of other rigs.

local errors = require "tousle.errors"
local grid = require "tousle.shots.grid"
local util = require "tousle.util"

local against = {}

---@param rig tousle.Rig
---@param marks table<tousle.Rig, string>
---@param place tousle.Place
local function refuse_circles(rig, marks, place)
  if marks[rig] == "open" then
    errors.raise(
      place,
      "rig %s is 'against' itself, or a rig that is against it; only one of two can give way",
      rig.name
    )
  elseif not marks[rig] then
    marks[rig] = "open"
    for _, other in ipairs(rig.against) do
      refuse_circles(other, marks, place)
    end
    marks[rig] = "done"
  end
end

---@param value any
---@return table
local function as_list(value)
  return util.is_plain(value) and value[1] and { util.unpack(value) } or { value or nil }
end

---Turns each rig's `against` into a list of rigs, and notes those that leave it to `pair_up`.
---@param index tousle.Index of the rigs
---@param place tousle.Place
function against.resolve(index, place)
  for position, rig in ipairs(index.items) do
    local given, found = rig.against, {}
    if given == true then
      for earlier = 1, position - 1 do
        local other = index.items[earlier]
        found[#found + 1] = other.character == rig.character and other or nil
      end
    elseif given then
      found = util.map(util.is_plain(given) and given or { given }, function(name)
        return index:find(tostring(name), place)
      end)
    end
    rig.against, rig.unpaired = found, given == nil and index.items or nil
  end
  local marks = {}
  for _, rig in ipairs(index.items) do
    refuse_circles(rig, marks, place)
  end
end

---@param rig tousle.Rig
---@param other tousle.Rig
---@return boolean
local function gives_way(rig, other)
  for _, nearer in ipairs(rig.against) do
    if nearer == other or gives_way(nearer, other) then return true end
  end
  return false
end

---@param rig tousle.Rig
---@return number
local function length_of(rig)
  return rig.guides:rest():stats().length.mean
end

---Of two rigs on one character, the one with the shorter hair gives way, or else the later. Rigs
---with the same guides are two takes of one thing.
---@param rigs tousle.Rig[]
local function pair_up(rigs)
  for position, rig in ipairs(rigs) do
    for place, other in ipairs(rig.unpaired and rigs or {}) do
      if other.character == rig.character and other.guides._node ~= rig.guides._node then
        local longer = length_of(other) - length_of(rig)
        if (longer > 0 or longer == 0 and place < position) and not gives_way(other, rig) then
          table.insert(rig.against, other)
        end
      end
    end
  end
  for _, rig in ipairs(rigs) do
    rig.unpaired = nil
  end
end

---The rigs that a rig keeps out of in a shot.
---@param rig tousle.Rig
---@param shot tousle.Shot
---@return tousle.Rig[]
function against.rigs(rig, shot)
  local rigs = {}
  if rig.unpaired then pair_up(rig.unpaired) end
  for _, other in ipairs(rig.against) do
    rigs[#rigs + 1] = grid.is_on(other, shot) and other or nil
  end
  return rigs
end

---Adds another rig to the options of `simulate`: its mesh as a collider, or else its guides.
---@param options table
---@param scene table<string, tousle.Value> the other rig's values
---@param body? tousle.Value the collider if there are no others
function against.add(options, scene, body)
  if scene.mesh then
    options.colliders = as_list(options.colliders == nil and body or options.colliders)
    table.insert(options.colliders, scene.mesh)
  else
    options.against = as_list(options.against)
    table.insert(options.against, scene.guides)
  end
end

return against
