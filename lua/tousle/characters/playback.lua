-- The work behind `play`: it chooses the motion and clip, and gives the key and mesh at a time.

local caches = require "tousle.characters.caches"
local characters = require "tousle.characters"
local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local paths = require "tousle.paths"
local retarget = require "tousle.characters.retarget"
local script = require "tousle.script"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local playback = {}

---@class tousle.Format
---@field skeletal? boolean its clips move joints, and so can be played on another skeleton

-- A cache whose first frame is further than this from the mesh was made for another.
local MOST_STRETCH, MOST_GROWTH = 3, 5

---The file that a clip names; nil if it is the name or number of one of the mesh's own.
---@param clip any
---@param place tousle.Place
---@return table? file with `numbered`, if it stands for many, or else perhaps `skeletal`
function playback.file(clip, place)
  local format = type(clip) == "string" and formats.of(clip)
  if not format then return nil end
  local file = { path = script.locate(clip), where = place.where, label = clip }
  if paths.base(clip):find("#") and not core.stat(file.path) then
    file.numbered = caches.list(file)
    if #file.numbered == 0 and script.folder then
      file.numbered = caches.list(util.merge(file, { path = script.folder .. "/" .. clip }))
    end
    if #file.numbered == 0 then
      errors.raise(file, "no file has a number in place of the # signs; check the path")
    end
  elseif not core.stat(file.path) then
    errors.raise(file, "there is no such file; check the path")
  elseif not format.motion then
    errors.raise(
      file,
      "holds no motion; use .fbx, .glb, .bvh, .abc, .pc2, .mdd, or numbered meshes like head.####.obj"
    )
  end
  file.skeletal = format.skeletal and not file.numbered
  return file
end

---@param node tousle.Node
function playback.prepare(node)
  if graph.upstream(node.inputs[1], "playback", "pose") then
    errors.raise(node, "this mesh is playing a clip already; play on the mesh as it was read")
  end
  node.animated, node.start, node.recent = true, 0, {}
  node.cache_file = playback.file(node.options.clip, node)
end

---@class tousle.Playback
---@field motion tousle.Motion
---@field clip integer
---@field space number[]
---@field place tousle.Place blamed for what is wrong in the motion
---@field digest string

---The number of the clip that a name or number stands for.
---@param place tousle.Place
---@param clips tousle.Clip[]
---@param wanted string|integer
---@param owner string
---@return integer
local function clip_number(place, clips, wanted, owner)
  if type(wanted) == "string" then
    local names = util.map(clips, function(clip)
      return clip.name
    end)
    return characters.find(place, "clip", wanted, names)
  elseif wanted > #clips then
    errors.raise(place, "there is no clip %d; the %s has 1 to %d", wanted, owner, #clips)
  end
  return wanted
end

---The clip that `take` names; if absent, the first that lasts. Mixamo's files open with an empty one.
---@param file tousle.File
---@param clips tousle.Clip[]
---@param take? string|integer
---@return integer
function playback.take(file, clips, take)
  if #clips == 0 then errors.raise(file, "holds no motion; export it with a frame range") end
  for index, clip in ipairs(take and {} or clips) do
    if clip.duration > 0 then return index end
  end
  return clip_number(file, clips, take or 1, "file")
end

---A mesh's skeleton, driven by the clips in another file.
---@param mesh tousle.Node
---@param file tousle.File
---@param options table of `play`
---@return tousle.Playback?
---@return string? why it cannot be done
function playback.retargeted(mesh, file, options)
  local source = characters.trace(mesh).source
  local own = characters.own_motion(source)
  if not (own and own.rig) then return nil, "the mesh has no skeleton" end
  local clips = formats.of(file.path).motion(file, options)
  local take = playback.take(file, clips.clips, options.take)
  local space = characters.space(file, own.convention, source.file and source.options)
  local motion, why = retarget.motion(own, space, clips, take, options, file)
  if not motion then return nil, why end
  local pairing =
    { options.map or {}, options.up or "", options.facing or "", options.handed or "" }
  local digest = formats.digest(file) .. select(2, graph.sample(mesh, pairing))
  return { motion = motion, clip = take, space = space, place = file, digest = digest }
end

---Catches a cache of another mesh that happens to have as many vertices, or one in another unit.
---@param node tousle.Node
---@param it tousle.Playback
local function check_fit(node, it)
  local rest = graph.data(node.inputs[1])
  local moment = { seconds = it.motion.clips[1].start, space = it.space, rest = rest }
  local first = task.await((it.motion.pose(moment)), it.place)
  local likeness = task.await(core.mesh_likeness(rest, first), it.place)
  if likeness.stretch > MOST_STRETCH then
    errors.raise(
      it.place,
      "numbers its vertices in another order than the mesh, which it would tear apart; export "
        .. "both together, with the mesh as OBJ or Alembic"
    )
  elseif math.max(likeness.size, 1 / likeness.size) > MOST_GROWTH then
    local text = "is %.3g times the size of the mesh; if their units differ, give play a 'unit'"
    errors.warn(it.place, text:format(likeness.size))
  end
end

---What a node plays, found when it is first needed.
---@param node tousle.Node
---@return tousle.Playback
function playback.of(node)
  if node.playback then return node.playback end
  local source, file = characters.trace(node.inputs[1]).source, node.cache_file
  if file and file.skeletal then
    local it, why = playback.retargeted(node.inputs[1], file, node.options)
    local mend = why and why:find("names") and "; pair the joints in 'map'" or ""
    node.playback = it or errors.raise(file, "cannot be played on this mesh: %s%s", why, mend)
    return node.playback
  end
  local own = characters.own_motion(source)
  local motion = own
  if file then
    motion = file.numbered and caches.numbered(file.numbered, node.options.fps)
      or formats.of(file.path).motion(file, node.options)
  elseif not own or #own.clips == 0 then
    errors.raise(node, "this mesh came with no clips; give the path of a file that has its motion")
  end
  ---@cast motion tousle.Motion
  local it = {
    clip = file and playback.take(file, motion.clips)
      or clip_number(node, motion.clips, node.options.clip or 1, "mesh"),
    motion = motion,
    space = characters.space(
      node,
      (own or source.recording or {}).convention,
      source.file and source.options,
      node.options
    ),
    place = file or source.file or node,
    digest = file and not file.numbered and formats.digest(file) or "",
  }
  if file then check_fit(node, it) end
  node.playback = it
  return it
end

---The moment of its motion that a node shows at a time.
---@param node tousle.Node
---@param seconds number
---@return table
function playback.moment(node, seconds)
  local it = playback.of(node)
  local shown = characters.clock(it.motion.clips[it.clip], node.options, seconds)
  return { clip = it.clip, seconds = shown, space = it.space }
end

---A loop, or a held end, shows the same moment again and so has the same key.
---@param node tousle.Node
---@param seconds number
---@return string
function playback.key(node, seconds)
  local it, moment = playback.of(node), playback.moment(node, seconds)
  local moves = characters.trace(node.inputs[1], seconds).moves
  local _, text = graph.sample(node, { moment, moves, node.options.fps }, seconds)
  local frames = it.motion.key and it.motion.key(moment.seconds) or ""
  return table.concat({ text, it.digest, frames, graph.key(node.inputs[1]) }, " ")
end

---The solver's steps are not cached, but each is asked for twice: by the hair, and as its collider.
---@param node tousle.Node
---@param seconds number
---@return any
function playback.evaluate(node, seconds)
  local key = graph.key(node, seconds)
  for _, recent in ipairs(node.recent) do
    if recent.key == key then return recent.mesh end
  end
  local it, moment = playback.of(node), playback.moment(node, seconds)
  moment.rest = graph.data(node.inputs[1])
  local quick = core.mesh_info(moment.rest).positions < 20000
  local job, file = it.motion.pose(moment)
  local mesh = (quick and task.now or task.await)(job, file or it.place)
  for _, move in ipairs(characters.trace(node.inputs[1], seconds).moves) do
    mesh = task.now(core.mesh_move(mesh, move), node)
  end
  node.recent = { { key = key, mesh = mesh }, node.recent[1] }
  return mesh
end

return playback
