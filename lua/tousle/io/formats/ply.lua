-- Stanford PLY: faces as a mesh, and edges or counted points as strands.

local core = require "tousle.native"
local formats = require "tousle.io.formats"
local task = require "tousle.graph.task"

---@param file tousle.File
---@param options { points?: integer }
---@return any
local function read_hair(file, options)
  return task.await(core.read_ply_hair(formats.bytes(file), { points = options.points }), file)
end

---@type tousle.Format
return {
  read = { mesh = formats.reader(core.read_ply), hair = read_hair },
  colors = formats.reader(core.read_ply_colors),
  write = { hair = formats.writer(core.write_ply_hair) },
}
