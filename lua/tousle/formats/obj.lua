-- Wavefront OBJ: faces as a mesh, and lines as strands.

local core = require "tousle.native"
local formats = require "tousle.formats"
local task = require "tousle.task"

---@type tousle.Format
return {
  read = {
    mesh = function(file)
      return task.await(core.read_obj_mesh(formats.bytes(file)), file)
    end,
    hair = function(file)
      return task.await(core.read_obj_hair(formats.bytes(file)), file)
    end,
  },
}
