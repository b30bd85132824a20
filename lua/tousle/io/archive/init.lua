-- The container of a .tousle file: values in chunks, and a JSON manifest that names them.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local json = require "tousle.io.json"
local stored_colliders = require "tousle.io.archive.colliders"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local archive = {}

---The types of data that a file can hold.
archive.TYPES = { hair = true, mesh = true, scalp = true, image = true }

local LONGEST_MANIFEST = 64 * 2 ^ 20

---@class tousle.Track
---@field type string
---@field rest integer a chunk
---@field samples? integer[] a chunk for each of the manifest's times, or one for all of them

---@class tousle.Manifest
---@field tracks table<string, tousle.Track>
---@field times? number[]
---@field fps? number
---@field follow? table the options with which the value follows the `guides` track
---@field colliders? tousle.StoredCollider[] those that the moving hair has met
---@field outline? table the options of `scalp` that drew its hairline
---@field attach? boolean the value rides the `body` track

---Writes a file. `fill` stores data through `put`, which returns its chunk, and returns the manifest.
---@param file tousle.File
---@param fill fun(put: fun(data: any, tolerance?: number): integer): tousle.Manifest
function archive.write(file, fill)
  formats.output(file, function(output)
    local writer = task.now(core.archive_begin(output), file)
    local manifest = fill(function(data, tolerance)
      local put = core["archive_put_" .. core.type_of(data)]
      return task.await(put(writer, data, { tolerance = tolerance }), file).chunk
    end)
    task.await(
      core.archive_end(writer, { manifest = json.encode(manifest, { digits = 17 }) }),
      file
    )
  end)
end

---@param value any
---@return boolean
local function is_chunk(value)
  return util.is_finite(value) and value % 1 == 0 and value > 0 and value < 2 ^ 53
end

---@param track any
---@param times number[]
---@return boolean
local function is_track(track, times)
  if type(track) ~= "table" or not is_chunk(track.rest) then return false end
  if not archive.TYPES[track.type] and track.type ~= "overlay" then return false end
  local samples = track.samples
  if samples == nil then return true end
  if type(samples) ~= "table" or #times == 0 or (#samples ~= 1 and #samples ~= #times) then
    return false
  end
  for index = 1, #samples do
    if not is_chunk(samples[index]) then return false end
  end
  return track.type == "hair" or track.type == "mesh" or track.type == "overlay"
end

---@param manifest any
---@return boolean
local function is_manifest(manifest)
  if type(manifest) ~= "table" or type(manifest.tracks) ~= "table" then return false end
  local times = manifest.times or {}
  if type(times) ~= "table" or not util.is_finite(manifest.fps or 0) then return false end
  for index = 1, #times do
    local time = times[index]
    if not util.is_finite(time) or time <= (times[index - 1] or -math.huge) then return false end
  end
  for _, track in pairs(manifest.tracks) do
    if not is_track(track, times) then return false end
  end
  local function has(name, kind)
    return (manifest.tracks[name] or {}).type == kind
  end
  for name, kind in pairs {
    guides = "hair",
    wetness = "hair",
    body = "mesh",
    scalp = "scalp",
    regions = "scalp",
    overlay = "overlay",
  } do
    if manifest.tracks[name] and not has(name, kind) then return false end
  end
  return manifest.tracks.value ~= nil
    and manifest.tracks.value.type ~= "overlay"
    and (not manifest.follow or type(manifest.follow) == "table" and has("guides", "hair"))
    and type(manifest.outline or {}) == "table"
    and (not manifest.attach or has("body", "mesh"))
    and stored_colliders.is_sound(manifest)
end

---Opens a file. Returns its checked manifest, a function that reads a chunk as a type, and the
---core's open file.
---@param file tousle.File
---@return tousle.Manifest
---@return fun(kind: string, chunk: integer): any
---@return any
function archive.open(file)
  local opened = task.await(core.archive_open { path = file.path }, file)
  local text = core.archive_manifest(opened)
  local ok, manifest = pcall(json.decode, #text <= LONGEST_MANIFEST and text or "", 1, nil, nil)
  if not ok or not is_manifest(manifest) then
    errors.raise(file, "is damaged: its manifest is malformed; write it again")
  end
  return manifest,
    function(kind, chunk)
      return task.await(core["archive_get_" .. kind](opened, { chunk = chunk }), file)
    end,
    opened
end

return archive
