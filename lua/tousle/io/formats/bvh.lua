-- Biovision BVH motion capture: a skeleton with one clip, and no mesh.

local characters = require "tousle.characters"
local core = require "tousle.native"
local formats = require "tousle.io.formats"

---@type tousle.Format
return {
  motion = function(file)
    return characters.once(file, "bvh", function()
      return characters.of_rig(formats.reader(core.read_bvh)(file))
    end)
  end,
  rigid = true,
  skeletal = true,
}
