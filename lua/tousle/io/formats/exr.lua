-- OpenEXR maps.

local core = require "tousle.native"
local task = require "tousle.graph.task"

---@param file tousle.File
---@return any
local function read(file)
  return task.await(core.read_exr { path = file.path }, file)
end

---@type tousle.Format
return { read = { image = read } }
