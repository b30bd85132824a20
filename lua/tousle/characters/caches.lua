-- Motions that hold only the positions of a mesh's vertices: point caches and numbered files.
-- Both read no more than the two frames around a moment.

local characters = require "tousle.characters"
local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local paths = require "tousle.paths"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local caches = {}

---@param name "pc2"|"mdd"
---@return tousle.Format
function caches.format(name)
  return {
    motion = function(file, options)
      local opened = characters.once(file, ("%s %.17g"):format(name, options.fps), function()
        local job = core.point_cache { path = file.path, format = name, fps = options.fps }
        local cache = task.await(job, file)
        return { cache = cache, clips = characters.clips_over(core.point_cache_times(cache)) }
      end)
      return {
        clips = opened.clips,
        pose = function(moment)
          return core.point_cache_pose(opened.cache, util.merge(moment, { path = file.path }))
        end,
      }
    end,
  }
end

---The files that a name like "head.####.obj" stands for, in order of frame.
---@param file tousle.File
---@return table[] files that also have their `frame`
function caches.list(file)
  local before, after = paths.base(file.path):match("^(.-)#+([^#]*)$")
  local folder, files, seen = paths.folder(file.path), {}, {}
  local entries = core.list(folder)
  table.sort(entries)
  for _, entry in ipairs(entries) do
    local digits = entry:sub(#before + 1, #entry - #after):match("^%-?%d+$")
    if digits and entry:lower() == (before .. digits .. after):lower() then
      local path, frame = folder .. "/" .. entry, tonumber(digits) + 0
      if seen[frame] then
        errors.raise(file, "%s and %s are the same frame; remove one", seen[frame], entry)
      end
      seen[frame] = entry
      files[#files + 1] = { path = path, label = path, where = file.where, frame = frame }
    end
  end
  table.sort(files, function(a, b)
    return a.frame < b.frame
  end)
  return files
end

---@param files table[]
---@param frame number
---@return integer index of the last file at or before the frame
---@return number fraction of the way to the next
local function bracket(files, frame)
  local low, high = 1, #files + 1
  while high - low > 1 do
    local middle = math.floor((low + high) / 2)
    if files[middle].frame <= frame + 1e-7 then
      low = middle
    else
      high = middle
    end
  end
  local past = frame - files[low].frame
  if low == #files or past < 1e-7 then return low, 0 end
  return low, past / (files[high].frame - files[low].frame)
end

---@param file tousle.File
---@return any mesh in the file's own numbers
local function read(file)
  local handler, format = formats.handler(file, "read", "mesh")
  local result = handler(file, {})
  return format.open and format.open.mesh and result.sample(1) or result
end

---Meshes in numbered files, of any format. Missing frames are interpolated like the time between.
---@param files table[] from `caches.list`
---@param fps number
---@return tousle.Motion
function caches.numbered(files, fps)
  local held = {}
  ---@return table pair the files on either side, and the `fraction` of the way between them
  local function around(seconds)
    local index, fraction = bracket(files, seconds * fps)
    return { files[index], files[fraction > 0 and index + 1 or index], fraction = fraction }
  end
  return {
    clips = characters.clips_over { files[1].frame / fps, files[#files].frame / fps },
    key = function(seconds)
      local pair = around(seconds)
      return ("%s %s %.17g"):format(formats.digest(pair[1]), formats.digest(pair[2]), pair.fraction)
    end,
    pose = function(moment)
      local pair, meshes = around(moment.seconds), {}
      for _, file in ipairs(pair) do
        meshes[file] = meshes[file] or held[file] or read(file)
      end
      held = meshes
      moment = util.merge(moment, { fraction = pair.fraction })
      return core.pose_between(meshes[pair[1]], meshes[pair[2]], moment), pair[2]
    end,
  }
end

return caches
