-- `tousle.sequence`: a table of rigs by shots. It holds checked settings and no graph, so a shot
-- costs nothing until it is used.

local against = require "tousle.shots.against"
local cell = require "tousle.shots.cell"
local declared = require "tousle.shots.options"
local errors = require "tousle.errors"
local grid = require "tousle.shots.grid"
local library = require "tousle.script.library"
local names = require "tousle.shots.names"
local op = require "tousle.graph.op"
local script = require "tousle.script"
local shot_list = require "tousle.shots.shot_list"
local store = require "tousle.shots.store"
local util = require "tousle.util"

local shots = {}

---@class tousle.Rig
---@field name string
---@field stem string its name in paths
---@field guides tousle.Value
---@field against tousle.Rig[] that it keeps out of
---@field unpaired? tousle.Rig[] all the rigs, until those that it is against by default are found
---@field enabled boolean
---@field preset string|table|false
---@field index integer
---@field hair? tousle.Value
---@field cards? tousle.Value
---@field mesh? tousle.Value
---@field props? tousle.Value
---@field finish? function
---@field character? string
---@field options? table of `simulate`
---@field expect? table

---@class tousle.Shot
---@field name string
---@field stem string its name in paths
---@field index integer
---@field place tousle.Place blamed for what is wrong with it
---@field frames integer[]
---@field handles integer[] frames before and after
---@field continues? tousle.Shot
---@field presets table<string, string|table|false> by rig
---@field fixes table<string, function[]> by rig
---@field folder? string within the bake, if not the usual one
---@field setting? string what a take of a wedge changes
---@field body? any a mesh, a clip, or those by character
---@field camera? table
---@field blur? { shutter: number, samples: integer }|false
---@field clip_start? integer
---@field loop? boolean
---@field preroll? number
---@field wind? any
---@field grabs? table
---@field colliders? table
---@field teleports? table
---@field expect? table

---@class tousle.Sequence
---@field rigs tousle.Rig[]
---@field shots tousle.Shot[]
---@field fps number
---@field options table all those of `tousle.sequence`, checked
---@field rig_index tousle.Index
---@field shot_index tousle.Index
---@field preset_index tousle.Index
---@field memos table<string, table>
---@field shown string the shot that commands other than `bake` show
---@field baked string the folder that they read it from, or ""
local Sequence = {}
Sequence.__index = Sequence

local MOST_SHOTS, MOST_FRAMES = 100000, 100000

local SCENE = {
  op.text("out", { doc = "The folder of a bake." }),
  op.boolean("guides", { default = false, doc = "Include guides that something follows." }),
}

local OFF = { off = true, none = true, ["-"] = true }

---@param self tousle.Sequence
---@return string
function Sequence.__tostring(self)
  return ("sequence of %d rigs by %d shots"):format(#self.rigs, #self.shots)
end

---@param self tousle.Sequence
---@return table
function Sequence.__scene(self)
  return self:scene(self.shown, { out = self.baked ~= "" and self.baked or nil })
end

---@param value any
---@return boolean
function shots.is_sequence(value)
  return getmetatable(value) == Sequence
end

---Spells a preset's name as its file does.
---@param preset any
---@param place tousle.Place
---@return string|table|false
function Sequence:checked_preset(preset, place)
  if type(preset) == "string" then return self.preset_index:find(preset, place).name end
  if preset == false then return false end
  if not util.is_plain(preset) then
    local text = "a preset is a name or a table of options, not %s"
    errors.raise(place, text, errors.describe(preset))
  end
  if type(preset.preset) ~= "string" then return preset end
  return util.merge(preset, { preset = self:checked_preset(preset.preset, place) })
end

---@param shot tousle.Shot
---@param wanted string|boolean
---@param place tousle.Place
---@return tousle.Shot?
function Sequence:predecessor(shot, wanted, place)
  if not wanted then return nil end
  local other = wanted == true and self.shots[shot.index - 1] or self.shot_index:get(wanted)
  if not other or other.index >= shot.index then
    local named = wanted == true and "there is none" or ("'%s' is not one"):format(wanted)
    errors.raise(place, "can continue only from an earlier shot, and %s", named)
  end
  return other
end

---What has been worked out for a rig in each shot, until a shot is changed.
---@param subject string
---@param rig tousle.Rig
---@return table<tousle.Shot, any>
function Sequence:memo(subject, rig)
  local key = subject .. rig.index
  self.memos[key] = self.memos[key] or {}
  return self.memos[key]
end

---Lays checked settings over a shot's.
---@param shot tousle.Shot
---@param settings table
---@param place tousle.Place
function Sequence:apply(shot, settings, place)
  for _, key in ipairs(util.sorted_keys(settings)) do
    local value, shelf = settings[key], declared.SHELVES[key]
    if key == "presets" or key == "fixes" then
      for _, name in ipairs(util.sorted_keys(value)) do
        local rig, entry = self.rig_index:find(name, place), value[name]
        if key == "fixes" then
          entry = op.check_one(declared.FIXES, entry, "fixes." .. rig.name, place)
        else
          entry = type(entry) == "string" and OFF[entry:lower()] and "off"
            or self:checked_preset(entry, place)
        end
        shot[key][rig.name] = entry
      end
    elseif key == "continues" then
      shot.continues = self:predecessor(shot, value, place)
    elseif shelf then
      shot[key] = shelf(self, value, place)
    elseif key ~= "name" then
      shot[key] = value
    end
  end
  if shot.frames and shot.frames[2] - shot.frames[1] >= MOST_FRAMES then
    errors.raise(place, "a shot may have up to %s frames", util.thousands(MOST_FRAMES))
  end
end

---The shots that a selection names, in order.
---@param selection string|string[] names, ranges like "a..b" and patterns like "a*"
---@return tousle.Shot[]
function Sequence:select(selection)
  return self.shot_index:select(selection, errors.here("sequence"))
end

---Changes some shots together, as in `sequence:set("shot02..shot04", { wind = breeze })`.
---@param selection string|string[]
---@param given table any options of a shot but its name
---@return tousle.Sequence self
function Sequence:set(selection, given)
  local place = errors.here("set")
  if not shots.is_sequence(self) then
    errors.raise(place, 'call it with a colon, as in sequence:set("shot01..shot05", { ... })')
  end
  local settings = op.check(place, declared.SETTINGS, given)
  self.memos = {}
  for _, shot in ipairs(self.shot_index:select(selection, place)) do
    self:apply(shot, settings, { where = place.where, label = shot.name })
  end
  return self
end

---A cell as the table shows it: "Loose", "Loose*" if it overrides options, or nil if it is off.
---@param rig tousle.Rig
---@param shot tousle.Shot
---@return string?
function Sequence:label(rig, shot) -- luacheck: ignore self
  return grid.label(rig, shot)
end

---A shot's moving values: `{ RIG = { body, guides, hair, cards, mesh, props }... }`, with each body once.
---What a bake in `out` holds is read from there, and the rest is simulated when it is asked for.
---@param name string
---@param given? { out?: string, guides?: boolean }
---@return table
function Sequence:scene(name, given)
  local place = errors.here("scene")
  local options = op.check(place, SCENE, given)
  local shot = self.shot_index:find(name, place)
  return cell.visible(cell.all(self, shot, options.out and store.new(options.out)), options.guides)
end

---@param given table
---@param place tousle.Place
function Sequence:add_rigs(given, place)
  for _, key in ipairs(util.sorted_keys(given)) do
    local name = type(key) == "string" and key or util.is_plain(given[key]) and given[key].name
    local at = { where = place.where, label = ("rig %s"):format(name or key) }
    local rig = op.check(at, declared.RIG, given[key])
    rig.name = name or errors.raise(at, "needs a 'name'")
    rig.preset = self:checked_preset(rig.preset, at)
    self.rig_index:add(rig, at)
  end
  against.resolve(self.rig_index, place)
  if #self.rigs == 0 then errors.raise(place, "'rigs' is empty; give it one with guides") end
end

---@param given any
---@param place tousle.Place
---@return tousle.Shot
function Sequence:add_shot(given, place)
  if #self.shots >= MOST_SHOTS then
    errors.raise(place, "a sequence may have up to %s shots", util.thousands(MOST_SHOTS))
  end
  local settings, defaults = op.check(place, declared.SHOT, given), {}
  local shot = { name = settings.name, place = place, handles = { 0, 0 }, presets = {}, fixes = {} }
  self.shot_index:add(shot, place)
  for _, option in ipairs(declared.SHARED) do
    defaults[option.name] = self.options[option.name]
  end
  self:apply(shot, defaults, place)
  self:apply(shot, settings, place)
  if not shot.frames then errors.raise(place, "needs 'frames', like { 1, 48 }") end
  return shot
end

---Rigs by shots, for `tousle bake`.
---@param given table
---@return tousle.Sequence
function shots.new(given)
  local place = errors.here("sequence")
  local options = op.check(place, declared.SEQUENCE, given)
  local self = setmetatable({ options = options, fps = options.fps, memos = {} }, Sequence)
  self.rig_index, self.shot_index = names.index("rig"), names.index("shot")
  self.rigs, self.shots = self.rig_index.items, self.shot_index.items
  self.preset_index = names.index("preset", library.files("presets"))
  self:add_rigs(options.rigs, place)
  if type(options.shots) == "string" then
    shot_list.read(self, { path = script.locate(options.shots), label = options.shots })
  else
    for index, shot in ipairs(options.shots) do
      local name = util.is_plain(shot) and type(shot.name) == "string" and shot.name
      local label = name and names.shown(name) or ("shots[%d]"):format(index)
      self:add_shot(shot, { where = place.where, label = label })
    end
  end
  if #self.shots == 0 then
    errors.raise(place, "'shots' is empty; list some, or name a CSV file")
  end
  self.shown, self.baked = script.arg("shot", self.shots[1].name), script.arg("baked", "")
  return self
end

return shots
