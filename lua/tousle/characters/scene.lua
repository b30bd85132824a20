-- glTF, VRM and FBX: a mesh with its skeleton, morph targets, clips and cameras.

local characters = require "tousle.characters"
local core = require "tousle.native"
local errors = require "tousle.errors"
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

---@param name "gltf"|"vrm"|"fbx"
---@return tousle.Format
return function(name)
  ---@param file tousle.File
  ---@return tousle.Motion
  local function motion(file)
    return characters.once(file, name, function()
      local bytes = formats.bytes(file)
      local job = name == "fbx" and core.read_fbx(bytes, {})
        or core.read_gltf(bytes, { buffers = util.map(needs(file), formats.bytes) })
      local rig, stated = task.await(job, file)
      local convention = { unit = stated.unit, up = AXES[stated.up] }
      -- Left unsaid where it is the usual one, so that a user may override `up` alone. A
      -- VRM 0 avatar that is named .glb is read as any other glTF file is.
      if name ~= "gltf" and stated.facing ~= (stated.up == 3 and -2 or 3) then
        convention.facing = AXES[stated.facing]
      end
      return characters.of_rig(rig, convention)
    end)
  end

  ---@param file tousle.File
  ---@return tousle.Cameras
  local function cameras(file)
    local found = motion(file)
    return {
      names = util.map(core.rig_cameras(found.rig), function(joint)
        return found.joints[joint]
      end),
      clips = found.clips,
      convention = found.convention,
      view = function(moment)
        return core.rig_view(found.rig, moment)
      end,
    }
  end

  return {
    cameras = cameras,
    materials = function(file)
      local rig = motion(file).rig
      return util.map(core.rig_materials(rig), function(material)
        material.rig = material.size > 0 and rig or nil
        material.picture = material.picture ~= "" and material.picture or nil
        if material.picture and name ~= "fbx" then
          material.picture = string.gsub(material.picture, "%%(%x%x)", function(code)
            return string.char(tonumber(code, 16))
          end)
        end
        return material
      end)
    end,
    read = {
      mesh = function(file)
        local found = motion(file)
        if not found.mesh then
          local clips = #found.clips > 0 and ", or give its path to play for its clips" or ""
          errors.raise(file, "has no faces; export it again with its meshes%s", clips)
        end
        return found.mesh, found.convention
      end,
    },
    motion = motion,
    own_motion = true,
    skeletal = true,
    needs = name ~= "fbx" and needs or nil,
  }
end
