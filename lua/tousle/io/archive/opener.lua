-- Reading a .tousle file. The core's player makes each frame of the hair. Beneath that result its
-- tracks are values, joined as they were saved, so that the guides, body and colliders can be found.

local archive = require "tousle.io.archive"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local recordings = require "tousle.io.recordings"
local space = require "tousle.io.space"
local stored_colliders = require "tousle.io.archive.colliders"
local task = require "tousle.graph.task"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

-- How hair followed its guides in version 1, whose files do not say.
local FIRST_FOLLOW = { method = "skin", along_skin = false }

local track_player = op.define {
  name = "track",
  doc = "One of the values in a .tousle file.",
  output = "hair",
  hidden = true,
  key = function(node, seconds)
    return ("%s %s"):format(node.digest, seconds and ("%.17g"):format(seconds) or "rest")
  end,
  evaluate = recordings.play,
}

---@param manifest tousle.Manifest
---@param get fun(kind: string, chunk: integer): any
---@param name string
---@return tousle.Recording
local function recording_of(manifest, get, name)
  local track = manifest.tracks[name]
  local function rest()
    return get(track.type, track.rest)
  end
  if not track.samples then return { times = {}, sample = rest } end
  return {
    times = #track.samples > 1 and manifest.times or { manifest.times[1] },
    fps = manifest.fps,
    rest = rest,
    sample = function(index)
      return get(track.type, track.samples[index])
    end,
  }
end

---@param node tousle.Node
---@param seconds? number
---@return any
local function frame(node, seconds)
  local groom = assert(node.groom)
  local converted = space.matrix(groom.options, groom)
  local shot = graph.shared({ "shot", groom.digest }, function()
    return task.await(
      core.shot(node.archive, { groom = not converted and graph.data(groom) }),
      groom.file
    )
  end)
  local hair = task.await(
    core.shot_hair(shot, node.archive, { seconds = seconds, rest = not seconds }),
    groom.file
  )
  hair = recordings.import(groom, hair)
  if not (converted and seconds) then return hair end
  return core.hair_between(hair, hair, { rest = graph.data(node) })
end

---@param traits table
---@return tousle.Operator
local function player(traits)
  return op.define(util.merge({
    name = "played",
    doc = "The moving hair of a .tousle file.",
    input = "hair",
    hidden = true,
    key = function(node, seconds)
      return graph.key(assert(node.groom)) .. (seconds and ("%.17g"):format(seconds) or "rest")
    end,
    evaluate = frame,
  }, traits))
end

---@param node tousle.Node
---@param seconds? number
---@return tousle.Node?
local function unmoved(node, seconds)
  return not seconds and node.groom or nil
end

-- Without overlays or a change of space, the result is what its input describes.
local PLAYERS = {
  changed = player {},
  plain = player { keeps = { "data", "motion" }, passes = unmoved },
  following = player {
    keeps = { "data", "motion" },
    passes = unmoved,
    follows = function(node, seconds)
      return node.inputs[1].op.follows(node.inputs[1], seconds)
    end,
  },
}

---Gives hair its body and scalp back, and sets it moving again.
---@param hair tousle.Value
---@param manifest tousle.Manifest
---@param get fun(kind: string, chunk: integer): any
---@param opened any
---@return tousle.Value
local function assemble(hair, manifest, get, opened)
  local node = hair._node
  local function play(name, body, scalp)
    local kind = (manifest.tracks[name] or {}).type
    if not kind or (kind == "scalp" and space.matrix(node.options, node)) then return nil end
    local track = track_player.call()._node
    track.type, track.body, track.scalp = kind, body, scalp
    track.file, track.label, track.options = node.file, node.label, node.options
    track.digest = name .. task.finish(function()
      return graph.key(node)
    end)
    recordings.load(track, recording_of(manifest, get, name))
    return track
  end
  local body = play("body")
  node.body = body and body.posed and not node.posed and body.value:rest()._node or body
  node.scalp = play("scalp", body and body.value:rest()._node)
  if node.scalp then
    local regions = play("regions")
    node.scalp.scalp, node.scalp.layout = node.scalp, { outline = manifest.outline }
    node.scalp.layout.regions = regions and terms.new { kind = "weight", image = regions.value }
  end
  local moving, met = hair, stored_colliders.player(manifest, node, play)
  if manifest.follow then
    local guides = assert(play("guides", body, node.scalp))
    guides.colliders = met
    moving = hair:follow(guides.value, util.merge(FIRST_FOLLOW, manifest.follow))
  elseif manifest.attach and body then
    moving = hair:attach(body.value)
  else
    local wet = play("wetness")
    if wet then wet.posed = false end
    node.colliders, node.wetness = met, wet and wet.value
  end
  if not (moving._node.posed or manifest.tracks.overlay) then return hair end
  local changed = manifest.tracks.overlay or space.matrix(node.options, node)
  local played =
    PLAYERS[changed and "changed" or manifest.follow and "following" or "plain"].call(moving)._node
  local times = manifest.times or {}
  played.groom, played.archive, played.recording =
    node, opened, { times = times, fps = manifest.fps }
  played.animated, played.start =
    moving._node.animated or #times > 1 and moving ~= hair, times[1] or 0
  return played.value
end

---@param kind string
---@return fun(file: tousle.File): tousle.Recording
local function opener(kind)
  return function(file)
    local manifest, get, opened = archive.open(file)
    local held = manifest.tracks.value.type
    local name = held == kind and "value" or kind == "mesh" and "body" or ""
    if not manifest.tracks[name] then
      errors.fail("missing", errors.at(file, ("has no %s, only %s"):format(kind, held)))
    end
    local recording = recording_of(manifest, get, name)
    recording.assemble = kind == "hair"
        and function(hair)
          return assemble(hair, manifest, get, opened)
        end
      or nil
    return recording
  end
end

return opener
