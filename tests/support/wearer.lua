-- Writes a character as Mixamo's are: its skeleton is under a node that is turned, and in centimetres.
-- It is the mannequin, with a jaw below y = 0.135, and a morph target that pushes its chin forward.

local core = require "tousle.native"
local gltf = require "tousle.game.gltf"
local graph = require "tousle.graph"
local tousle = require "tousle"

local wearer = { JAW = 0.135, POUT = 0.01 }

function wearer.write(path, size)
  size = size or 1
  local joints = {}
  for index, joint in ipairs {
    { "Armature", nil, 0 },
    { "rig:Root", 1, -0.3 },
    { "rig:Neck", 2, 0.01 },
    { "rig:Head", 3, 0.13 },
    { "rig:Jaw", 4, 0.14 },
  } do
    joints[index] = {
      name = joint[1],
      parent = joint[2],
      position = { 0, size * joint[3], 0 },
      rotation = index == 1 and { 0.5 ^ 0.5, 0, 0, 0.5 ^ 0.5 } or { 0, 0.6, 0, 0.8 },
      scale = 0.01,
      plain = index == 1,
    }
  end
  local mesh = core.mesh_triangles(graph.data(tousle.mannequin()._node))
  local pout = { name = "pout", weight = 0, vertices = {}, shifts = {} }
  mesh.name, mesh.skin, mesh.morphs = "Body", {}, { pout }
  mesh.uv = {} -- Godot reports a mesh without them
  mesh.material = { name = "skin", tint = { 0.42, 0.25, 0.18 }, plain = true }
  for vertex = 1, #mesh.position / 3 do
    local y, z = mesh.position[3 * vertex - 1], mesh.position[3 * vertex]
    local joint = y < 0 and 2 or y < 0.06 and 3 or y < wearer.JAW and z > 0.02 and 5 or 4
    mesh.uv[2 * vertex - 1], mesh.uv[2 * vertex] = y, z
    mesh.skin[vertex] = { holds = { { joint, 1 } } }
    for axis = 1, 3 do
      mesh.position[3 * vertex - 3 + axis] = size * mesh.position[3 * vertex - 3 + axis]
      pout.shifts[#pout.shifts + 1] = joint == 5 and (axis == 3 and size * wearer.POUT or 0) or nil
    end
    pout.vertices[#pout.vertices + 1] = joint == 5 and vertex - 1 or nil
  end
  local made = { meshes = { mesh }, skeleton = { joints = joints }, rig = {} }
  local file = assert(io.open(path, "wb"))
  file:write(gltf.encode(made, {}, {}))
  file:close()
  return path
end

return wearer
