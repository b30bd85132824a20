-- Wavefront OBJ: faces as a mesh, and lines as strands.

local core = require "tousle.native"
local formats = require "tousle.formats"

---@type tousle.Format
return {
  read = { mesh = formats.reader(core.read_obj_mesh), hair = formats.reader(core.read_obj_hair) },
  write = {
    mesh = formats.writer(core.write_obj_mesh),
    hair = formats.writer(core.write_obj_hair),
    cards = formats.writer(core.write_obj_cards),
  },
}
