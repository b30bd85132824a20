-- Our own format. It keeps everything, and stores hair that follows guides or rides a body as just
-- its rest pose and the motion of those.

local archive = require "tousle.archive"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.op"
local recordings = require "tousle.recordings"
local space = require "tousle.space"
local task = require "tousle.task"
local terms = require "tousle.terms"
local util = require "tousle.util"

-- These change only attributes, so they give the same result before the motion as after it.
local COMMUTING = { cache = true, color = true, paint = true, width = true }

---@param node tousle.Node
---@param times number[]
---@return boolean
local function has_steady_options(node, times)
  local _, at_rest = graph.sample(node, node.options)
  for _, seconds in ipairs(times) do
    if select(2, graph.sample(node, node.options, seconds)) ~= at_rest then return false end
  end
  return true
end

---@param node tousle.Node
---@param seconds number
---@return string
local function digest_at(node, seconds)
  return task.await(core.hair_digest(graph.data(node, seconds, false)), node).digest
end

---The `follow` or `attach` that makes all of some hair's motion out of its rest pose, if any does.
---@param hair tousle.Node
---@param take tousle.Take
---@return tousle.Node?
local function mover_of(hair, take)
  if not take.moving or hair.type ~= "hair" then return nil end
  local node, restyled = hair, false
  while COMMUTING[node.op.name] and has_steady_options(node, take.times) do
    node, restyled = node.inputs[1], restyled or node.op.name ~= "cache"
  end
  local name, groom = node.op.name, node.inputs[1]
  if (name ~= "follow" and name ~= "attach") or (groom.animated and not groom.posed) then
    return nil
  end
  if not restyled then return node end
  local again = node.op.call(hair.value:rest(), node.inputs[2].value, node.options)._node
  local last = take.times[#take.times]
  return digest_at(again, last) == digest_at(hair, last) and node or nil
end

local carrier = op.define {
  name = "regions",
  doc = "A scalp that only holds a field, as its weight.",
  input = "mesh",
  output = "scalp",
  hidden = true,
  options = { op.number("weight", { field = "strand" }) },
  evaluate = core.scalp,
}

---@param term any
---@return boolean
local function calls_lua(term)
  return terms.is_field(term) and (term.fn ~= nil or calls_lua(term.a) or calls_lua(term.b))
end

---@param scalp? tousle.Node
---@param file tousle.File
---@return tousle.Node?
local function regions_of(scalp, file)
  if not (scalp and scalp.regions and scalp.body) then return nil end
  if not calls_lua(scalp.regions) then
    return carrier.call(scalp.body.value, { weight = scalp.regions })._node
  end
  errors.warn(file, "cannot keep `regions` that use field.fn for new roots; use other fields")
end

---@param file tousle.File
---@param take tousle.Take
local function stream(file, take)
  if take.matrix then
    errors.raise(file, "a .tousle file is always in metres and Y up; leave out the unit and axes")
  end
  local overlaid = take.node.op.difference and mover_of(take.node.inputs[1], take) and take.node
  local node, tolerance = overlaid and overlaid.inputs[1] or take.node, take.options.tolerance
  local mover = mover_of(node, take)
  local function overlay(seconds)
    return take.node.op.difference(take.node, seconds, graph.data(node, seconds, false))
  end
  local follow = mover and mover.op.name == "follow" and mover or nil
  local members = { body = node.body, scalp = node.scalp, guides = follow and follow.inputs[2] }
  members.regions = regions_of(node.scalp, file)
  if node.type ~= "hair" then members = {} end
  archive.write(file, function(put)
    -- Motion would magnify any error in the pose that it starts from.
    local rest = put(take:data(node), mover and 0 or tolerance)
    local tracks = { value = { type = node.type, rest = rest } }
    local names = util.sorted_keys(members)
    for _, name in ipairs(names) do
      tracks[name] = { type = members[name].type, rest = put(graph.data(members[name])) }
    end
    tracks.overlay = overlaid and { type = "overlay", rest = put(overlay()) } or nil
    local function add(track, of, index, data, allowed)
      if not (of.animated or of.posed and index == 1) then return end
      track.samples = track.samples or {}
      track.samples[index] = put(data(), allowed)
    end
    task.loop(file.label, #take.times, function(index)
      local seconds = take.times[index]
      if not mover then
        add(tracks.value, node, index, function()
          return take:data(node, seconds)
        end, tolerance)
      end
      if overlaid then
        add(tracks.overlay, node, index, function()
          return overlay(seconds)
        end)
      end
      for _, name in ipairs(names) do
        if members[name].type ~= "scalp" then
          add(tracks[name], members[name], index, function()
            return graph.data(members[name], seconds, false)
          end)
        end
      end
    end)
    return {
      tracks = tracks,
      times = take.times,
      fps = take.moving and take.fps or nil,
      follow = follow and follow.options,
      outline = members.scalp and members.scalp.outline,
      attach = mover and not follow or nil,
    }
  end)
end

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
    node.scalp.scalp, node.scalp.outline = node.scalp, manifest.outline
    node.scalp.regions = regions and terms.new { kind = "weight", image = regions.value }
  end
  local moving = hair
  if manifest.follow then
    moving = hair:follow(play("guides", body, node.scalp).value, manifest.follow)
  elseif manifest.attach and body then
    moving = hair:attach(body.value)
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
    if not manifest.tracks[name] then errors.raise(file, "has no %s, only %s", kind, held) end
    local recording = recording_of(manifest, get, name)
    recording.assemble = kind == "hair"
        and function(hair)
          return assemble(hair, manifest, get)
        end
      or nil
    return recording
  end
end

---@type tousle.Format
return {
  open = { hair = opener "hair", mesh = opener "mesh" },
  stream = { hair = stream, mesh = stream },
  options = {
    op.length("tolerance", {
      default = 0,
      min = 0,
      max = 1,
      doc = "How far a point of hair may move for a smaller file; 0 keeps every bit.",
    }),
  },
  verbatim = true,
}
