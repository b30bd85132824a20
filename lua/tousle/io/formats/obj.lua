-- Wavefront OBJ: faces as a mesh, and lines as strands.

local core = require "tousle.native"
local formats = require "tousle.io.formats"
local task = require "tousle.graph.task"

---@param file tousle.File
---@param unit? number metres per unit, if it is to be applied while reading
---@return any
---@return table
local function read_mesh(file, _, unit)
  local job = core.read_obj_mesh(formats.bytes(file), { unit = unit or 1 })
  return task.await(job, file), { applied = unit }
end

---@type tousle.Format
return {
  read = { mesh = read_mesh, hair = formats.reader(core.read_obj_hair) },
  colors = formats.reader(core.read_obj_colors),
  write = {
    mesh = formats.writer(core.write_obj_mesh),
    hair = formats.writer(core.write_obj_hair),
    cards = formats.writer(core.write_obj_cards),
  },
}
