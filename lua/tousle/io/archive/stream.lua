-- Writing a value as a .tousle file. Hair that follows guides or rides a body is stored as just its
-- rest pose and the motion of those.

local archive = require "tousle.io.archive"
local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local stored_colliders = require "tousle.io.archive.colliders"
local task = require "tousle.graph.task"
local terms = require "tousle.field.terms"
local util = require "tousle.util"
local wetness = require "tousle.motion.wetness"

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
  while node.op.kept.motion and has_steady_options(node, take.times) do
    node, restyled = node.inputs[1], restyled or not node.op.kept.data
  end
  local role, groom = node.op.role, node.inputs[1]
  if (role ~= "follow" and role ~= "attach") or (groom.animated and not groom.posed) then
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
  if not (scalp and scalp.layout.regions and scalp.body) then return nil end
  if not calls_lua(scalp.layout.regions) then
    return carrier.call(scalp.body.value, { weight = scalp.layout.regions })._node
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
  local follow = mover and mover.op.role == "follow" and mover or nil
  local members = { body = node.body, scalp = node.scalp, guides = follow and follow.inputs[2] }
  members.regions = regions_of(node.scalp, file)
  if node.type ~= "hair" then
    members = {}
  elseif not mover and take.moving then
    members.wetness = wetness.marked(node.value:rest()._node, node)
  end
  archive.write(file, function(put)
    -- Motion would magnify any error in the pose that it starts from.
    local rest = put(take:data(node), mover and 0 or tolerance)
    local tracks = { value = { type = node.type, rest = rest } }
    local names = util.sorted_keys(members)
    for _, name in ipairs(names) do
      tracks[name] = { type = members[name].type, rest = put(graph.data(members[name])) }
    end
    tracks.overlay = overlaid and { type = "overlay", rest = put(overlay()) } or nil
    local manifest = {
      tracks = tracks,
      times = take.times,
      fps = take.moving and take.fps or nil,
      follow = follow and util.merge(follow.options),
      outline = members.scalp and members.scalp.layout.outline,
      attach = mover and not follow or nil,
    }
    if follow then manifest.follow.colliders = nil end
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
      stored_colliders.add(manifest, node, index, put)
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
    stored_colliders.finish(manifest, node)
    return manifest
  end)
end

return stream
