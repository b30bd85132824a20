-- The moving mesh that a rig rides in a shot, and where a clip falls among the shot's frames.

local characters = require "tousle.characters"
local errors = require "tousle.errors"
local playback = require "tousle.characters.playback"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local bodies = {}

---What a shot gives as a rig's body: a mesh, a clip's name, or nothing.
---@param rig tousle.Rig
---@param shot tousle.Shot
---@return tousle.Value|string|nil
function bodies.given(rig, shot)
  if not util.is_plain(shot.body) then return shot.body end
  return rig.character and shot.body[rig.character]
end

---The clip that a mesh plays, if it plays one, and the time in it that some frame shows.
---@param mesh tousle.Value
---@param seconds number
---@return tousle.Clip?
---@return number?
local function shown(mesh, seconds)
  local lineage = characters.trace(mesh._node, seconds)
  local cage = lineage.source.inputs[1]
  if not lineage.playing then
    if cage and cage.type == "mesh" then return shown(cage.value, seconds) end
    return nil
  end
  local moment = task.finish(function()
    return playback.moment(lineage.playing, lineage.seconds)
  end)
  return playback.of(lineage.playing).motion.clips[moment.clip], moment.seconds
end

---Seconds to add to a shot's clock to read its clip, given those of the shot that it goes on from.
---@param clip tousle.Clip
---@param shot tousle.Shot
---@param fps number
---@param earlier? number
---@return number
function bodies.offset_in(clip, shot, fps, earlier)
  local first, last = shot.frames[1], shot.frames[2]
  if shot.clip_start then return clip.start - shot.clip_start / fps end
  local gap = earlier and first - shot.continues.frames[2] - 1
  if earlier and (gap == 0 or earlier ~= 0) then return earlier - gap / fps end
  local overlaps = first / fps < clip.start + clip.duration and last / fps > clip.start
  return overlaps and 0 or clip.start - first / fps
end

---Each shot's offset is found once, from the start of its chain.
---@param sequence tousle.Sequence
---@param rig tousle.Rig
---@param shot tousle.Shot
---@param clip tousle.Clip
---@return number
local function offset_of(sequence, rig, shot, clip)
  local known, name, chain = sequence:memo("offsets", rig), bodies.given(rig, shot), {}
  local at = shot ---@type tousle.Shot?
  while at and not known[at] do
    chain[#chain + 1] = at
    at = at.continues and bodies.given(rig, at.continues) == name and at.continues or nil
  end
  for index = #chain, 1, -1 do
    known[chain[index]] = bodies.offset_in(clip, chain[index], sequence.fps, at and known[at])
    at = chain[index]
  end
  return known[shot]
end

---@param mesh tousle.Value
---@param shot tousle.Shot
---@param fps number
local function warn_if_held(mesh, shot, fps)
  if shot.continues or shot.frames[1] == shot.frames[2] then return end
  local clip, held = shown(mesh, shot.frames[1] / fps)
  if not clip or clip.duration == 0 then return end
  for _, frame in ipairs { shot.frames[1] + 1, shot.frames[2] } do
    if select(2, shown(mesh, frame / fps)) ~= held then return end
  end
  errors.warn(
    shot.place,
    ("the body stands still, as its clip does not reach frames %d to %d; "):format(
      util.unpack(shot.frames)
    ) .. "name the clip as the body, or give `play` an 'offset'"
  )
end

---@param sequence tousle.Sequence
---@param rig tousle.Rig
---@param shot tousle.Shot
---@return tousle.Value?
function bodies.of(sequence, rig, shot)
  local body, own = bodies.given(rig, shot), rig.guides._node.body
  if type(body) ~= "string" then
    if (shot.loop or shot.clip_start) and not util.is_plain(shot.body) then
      errors.raise({}, "'loop' and 'clip_start' go with a clip's name; give a mesh's to `play`")
    end
    if body then warn_if_held(body, shot, sequence.fps) end
    return body
  elseif not own then
    errors.raise({}, "the guides have no mesh to play '%s' on; give the shot a moving mesh", body)
  end
  ---@cast own tousle.Node
  local rest = own.posed and own.value:rest() or own.value
  local clip = shown(rest:play(body), 0)
  local offset = clip and offset_of(sequence, rig, shot, clip)
  return rest:play { body, loop = shot.loop, offset = offset }
end

return bodies
