-- Reading a .tousle file: its tracks become values, which are put together as they were saved.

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

local player = op.define {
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

local overlaid_player = op.define {
  name = "overlays",
  doc = "Hair with a file's corrections to each frame, which fade from one to the next.",
  input = "hair",
  hidden = true,
  extra_key = function(node, seconds)
    return ("%s %s"):format(node.digest, seconds and ("%.17g"):format(seconds) or "rest")
  end,
  evaluate = function(hair, _, node, seconds)
    local overlays = node.overlays
    if not seconds then return core.overlay_apply(hair, (overlays.rest or overlays.sample)(1)) end
    local index, fraction = recordings.bracket(overlays.times, seconds)
    local before = task.await(core.overlay_apply(hair, overlays.sample(index)), node)
    if fraction == 0 then return before end
    local after = task.await(core.overlay_apply(hair, overlays.sample(index + 1)), node)
    return core.hair_between(before, after, { fraction = fraction, rest = graph.data(node) })
  end,
}

---Gives hair its body and scalp back, and sets it moving again.
---@param hair tousle.Value
---@param manifest tousle.Manifest
---@param get fun(kind: string, chunk: integer): any
---@return tousle.Value
local function assemble(hair, manifest, get)
  local node = hair._node
  local function play(name, body, scalp)
    local kind = (manifest.tracks[name] or {}).type
    if not kind or (kind == "scalp" and space.matrix(node.options, node)) then return nil end
    local track = player.call()._node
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
    node.colliders = met
  end
  if manifest.tracks.overlay then
    if space.matrix(node.options, node) then
      errors.raise(
        node.file,
        "is in metres and Y up, and holds overlays; leave out the unit and axes"
      )
    end
    moving = overlaid_player.call(moving)
    moving._node.overlays, moving._node.digest = recording_of(manifest, get, "overlay"), node.digest
  end
  if moving ~= hair then
    moving._node.recording = { times = manifest.times or {}, fps = manifest.fps }
  end
  return moving
end

---@param kind string
---@return fun(file: tousle.File): tousle.Recording
local function opener(kind)
  return function(file)
    local manifest, get = archive.open(file)
    local held = manifest.tracks.value.type
    local name = held == kind and "value" or kind == "mesh" and "body" or ""
    if not manifest.tracks[name] then
      errors.fail("missing", errors.at(file, ("has no %s, only %s"):format(kind, held)))
    end
    local recording = recording_of(manifest, get, name)
    recording.assemble = kind == "hair"
        and function(hair)
          return assemble(hair, manifest, get)
        end
      or nil
    return recording
  end
end

return opener
