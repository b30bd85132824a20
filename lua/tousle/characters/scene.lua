-- The formats that assimp reads: a mesh with its skeleton, morph targets and clips.

local characters = require "tousle.characters"
local core = require "tousle.native"
local formats = require "tousle.io.formats"
local paths = require "tousle.paths"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local AXES = { "x", "y", "z", [-1] = "-x", [-2] = "-y", [-3] = "-z" }

---The files that hold a glTF file's buffers.
---@param file tousle.File
---@return tousle.File[]
local function needs(file)
  return util.map(core.gltf_buffers(formats.bytes(file)), function(name)
    local label = ("%s: its buffer %s"):format(file.label, (name:gsub("%c", " ")))
    return { path = paths.folder(file.path) .. "/" .. name, where = file.where, label = label }
  end)
end

---@param name "gltf"|"fbx"
---@return tousle.Format
return function(name)
  ---@param file tousle.File
  ---@return tousle.Motion
  local function motion(file)
    return characters.once(file, name, function()
      local buffers = name == "gltf" and util.map(needs(file), formats.bytes) or nil
      local job = core.read_scene(formats.bytes(file), { buffers = buffers, format = name })
      local rig, stated = task.await(job, file)
      local convention = { unit = stated.unit, up = AXES[stated.up] }
      -- Left unsaid where it is the usual one, so that a user may override `up` alone.
      if stated.facing ~= (stated.up == 3 and -2 or 3) then
        convention.facing = AXES[stated.facing]
      end
      return characters.of_rig(rig, convention)
    end)
  end

  return {
    read = {
      mesh = function(file)
        local found = motion(file)
        return found.mesh, found.convention
      end,
    },
    motion = motion,
    own_motion = true,
    needs = name == "gltf" and needs or nil,
  }
end
