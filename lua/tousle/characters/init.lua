-- Motions: what a file, or the mannequin, can do to a mesh. A format that holds one has a `motion`
-- function, and `play` and the joint readings work on whatever that returns.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local space = require "tousle.io.space"
local util = require "tousle.util"

local characters = {}

---@class tousle.Clip
---@field name string
---@field start number seconds, on the file's own clock
---@field duration number

---@class tousle.Moment
---@field clip? integer
---@field seconds number on the file's clock
---@field space number[] from the file's space into ours
---@field rest any the mesh as it was read

---@class tousle.Motion
---@field clips tousle.Clip[]
---@field pose fun(moment: tousle.Moment): any, tousle.Place? a job for the posed mesh, and the file to blame if it is one of many
---@field key? fun(seconds: number): string what a moment depends on, if that is not one whole file
---@field convention? tousle.Convention what the file says of its space
---@field rig? any
---@field joints? string[] the rig's names; empty ones are helpers that nobody made
---@field mesh? any the rig's own mesh

---@class tousle.Format
---@field motion? fun(file: tousle.File, options: { fps?: number }): tousle.Motion
---@field own_motion? boolean that motion belongs to the mesh in the same file
---@field rigid? boolean its motion is a bare skeleton, which moves a mesh by one joint

characters.UNCHANGED = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0 }

---@param rig any
---@param convention? tousle.Convention
---@return tousle.Motion
function characters.of_rig(rig, convention)
  local joints, clips, mesh = core.rig_info(rig)
  return {
    rig = rig,
    joints = joints,
    clips = clips,
    mesh = mesh,
    convention = convention,
    pose = function(moment)
      return core.rig_pose(rig, moment)
    end,
  }
end

---The one nameless clip of a cache with samples at these times.
---@param times number[]
---@return tousle.Clip[]
function characters.clips_over(times)
  if #times == 0 then return {} end
  return { { name = "", start = times[1], duration = times[#times] - times[1] } }
end

---Makes something of a file once for each content that it has.
---@generic T
---@param file tousle.File
---@param purpose string
---@param make fun(): T
---@return T
function characters.once(file, purpose, make)
  return graph.shared({ purpose, formats.digest(file) }, make)
end

---@class tousle.Lineage
---@field source tousle.Node the node that read or made the mesh
---@field playing? tousle.Node the node that plays a clip on it
---@field seconds? number when that node is read
---@field moves table[] the options of each rigid move at its time, first to last

---Follows a mesh back to where it came from. At rest, nothing plays or moves.
---@param node tousle.Node
---@param seconds? number
---@return tousle.Lineage
function characters.trace(node, seconds)
  local lineage = { moves = {} }
  while true do
    if seconds and node.op.role == "rigid" then
      table.insert(lineage.moves, 1, (graph.sample(node, node.options, seconds)))
    elseif seconds and node.op.role == "playback" and not lineage.playing then
      lineage.playing, lineage.seconds = node, seconds
    end
    local input, at = nil, nil
    if node.op.kept.vertices then
      input, at = node.inputs[1], seconds
    elseif node.op.passes then
      input, at = node.op.passes(node, seconds)
    end
    if not input then break end
    node, seconds = input, at
  end
  lineage.source = node
  return lineage
end

---The motion that came with a mesh, if any did.
---@param source tousle.Node
---@return tousle.Motion?
function characters.own_motion(source)
  if source.op.motion then
    return graph.shared({ "own motion", graph.key(source) }, function()
      return source.op.motion(source)
    end)
  end
  local format = source.file and formats.of(source.file.path)
  if not (format and format.motion and format.own_motion) then return nil end
  return format.motion(source.file, {})
end

---What a mesh's file says of its unit and axes.
---@param source tousle.Node
---@return tousle.Convention
function characters.stated(source)
  return (source.recording or characters.own_motion(source) or {}).convention or {}
end

---The clips and joints of a motion, as fresh lists.
---@param motion? tousle.Motion
---@return { clips: tousle.Clip[], joints: string[] }
function characters.describe(motion)
  local facts = { clips = {}, joints = {} }
  for index, clip in ipairs(motion and motion.clips or {}) do
    facts.clips[index] = util.merge(clip)
  end
  for _, name in ipairs(motion and motion.joints or {}) do
    if name ~= "" then table.insert(facts.joints, name) end
  end
  return facts
end

local CONVENTION = { "unit", "up", "facing", "handed" }

---The matrix into our space. Each convention overrides those before it.
---@param place tousle.Place
---@param ... table?
---@return number[]
function characters.space(place, ...)
  local convention = {}
  for index = 1, select("#", ...) do
    for _, key in ipairs(CONVENTION) do
      convention[key] = (select(index, ...) or {})[key] or convention[key]
    end
  end
  return space.matrix(convention, place) or characters.UNCHANGED
end

local MOST_LISTED = 100

---Where a name is in a list: exactly, or else in any letter case, or else without the prefix that
---an exporter put before it, as in "mixamorig:Head" or "Armature|Run".
---@param place tousle.Place
---@param kind string such as "clip"
---@param name string
---@param names string[]
---@return integer
function characters.find(place, kind, name, names)
  local found, lower = {}, name:lower()
  for index = #names, 1, -1 do
    local own = names[index]
    found[1] = own == name and index or found[1]
    found[2] = own:lower() == lower and index or found[2]
    found[3] = own:lower():match("[^:|]*$") == lower and index or found[3]
  end
  local best = found[1] or found[2] or found[3]
  if best then return best end
  local known = {}
  for _, own in ipairs(names) do
    if own ~= "" then known[#known + 1] = own end
  end
  local hint = errors.suggest(name, known):match("^did you mean.*")
  local listed = table.concat({ util.unpack(known, 1, math.min(#known, MOST_LISTED)) }, "', '")
  ---@diagnostic disable-next-line: return-type-mismatch
  return errors.raise(
    place,
    "no %s named '%s'; %s%s",
    kind,
    name,
    hint and hint .. " It has " or "it has ",
    #known == 0 and "none with a name"
      or ("'%s'%s"):format(listed, #known > MOST_LISTED and "..." or "")
  )
end

---The time in a clip that a playback shows.
---@param clip tousle.Clip
---@param options { loop: boolean, speed: number, offset: number }
---@param seconds number
---@return number
function characters.clock(clip, options, seconds)
  local since = seconds * options.speed + options.offset - clip.start
  if options.loop and clip.duration > 0 then return clip.start + since % clip.duration end
  return clip.start + math.max(0, math.min(since, clip.duration))
end

return characters
