-- Small files in each character format, for the fuzzers to start from.

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local samples = require "support.samples"
local scenes = require "support.scenes"
local tousle = require "tousle"

local out = tousle.arg("out", "")

local function write(name, bytes)
  local path = out .. "/" .. name
  os.execute(("mkdir -p '%s'"):format(path:match("^(.*)/")))
  local file = assert(io.open(path, "wb"))
  file:write(bytes)
  file:close()
  return path
end

for _, encoding in ipairs { "ascii", "binary_little_endian", "binary_big_endian" } do
  write("ply/" .. encoding .. ".ply", samples.ply(encoding))
end
write("bvh/step.bvh", samples.BVH)

local frames = { samples.SQUARE, samples.shifted(samples.SQUARE, 0, 1, 0) }
write("point_cache/square.pc2", samples.pc2(frames, 10, 2))
write("point_cache/square.mdd", samples.mdd(frames, { 0, 1 }))

local document = samples.gltf_parts()
document.buffers[1].uri = "a%20b\1.bin"
write("gltf/square.gltf", samples.json(document))
write("gltf/square.glb", samples.glb())

local person = scenes.skeleton { { "Hips", false, { 0, 1, 0 } }, { "Head", 1, { 0, 1, 0 } } }
local flat, sparse = { 0, 0, 0 }, { count = 1, values = { bufferView = 0 } }
sparse.indices = { bufferView = 1, componentType = 5121 }
person.document.meshes[1].primitives[1].targets =
  { { POSITION = person.add("i8", { flat }, { bufferView = false, count = 6, sparse = sparse }) } }
person.document.extensions =
  { VRM = { humanoid = { humanBones = { { bone = "head", node = 1 } } } } }
person.document.cameras, person.document.nodes[2].camera = { { perspective = { yfov = 1 } } }, 0
person.animate("Ease", { { 2, "weights", { 0, 1 }, { 0, 0, 1, 1, 1, 0 }, "CUBICSPLINE" } })
write("gltf/person.glb", person.bytes())

local shot = scenes.fbx {}
shot.link(shot.model("Aim", 0, {}), shot.camera("A", {}, { FocalLength = 35 }), "LookAtProperty")
shot.take("A", {})
write("fbx_extras/shot.fbx", shot.bytes())
local function text(word)
  return "S" .. samples.pack("u32", #word) .. word
end
local one, two = "L" .. samples.pack("u32", { 1, 0 }), "L" .. samples.pack("u32", { 2, 0 })
write(
  "fbx_extras/binary.fbx",
  table.concat {
    "Kaydara FBX Binary  \0NodeAttribute" .. two .. "Properties70" .. text("FieldOfView"),
    text(""):rep(3) .. "D" .. samples.pack("f64", 40) .. "Model" .. one .. text("A\0\1Model"),
    text("A\0\1AnimStack") .. "LocalStart" .. text("") .. one .. "LocalStop",
    "Connections" .. text("OO") .. two .. one .. text("OP") .. one .. one .. text("LookAtProperty"),
  }
)

local arch = { { 0, 0, 0 }, { 0, 1, 0 }, { 1, 1, 0 }, { 1, 0, 0 } }
local turn = samples.xform(
  { 0x10, 0x20, 0 },
  { 1, 0, 0, 0, 1, 0, 0, 1, 1, 1 },
  { 1, 0, 0, 0, 1, 0, 90, 2, 1, 1 }
)
local uv =
  { "uv", { { ".vals", "f32", 2, { 0, 0, 1, 1 } }, { ".indices", "u32", 1, { 0, 1, 1, 0 } } } }
local set = { "Crown", "FaceSet_v1", { { ".faces", "i32", 1, { 0 } } } }
local nurbs = samples.curves(
  { 2, 0, 2 },
  { arch },
  { ".orders", "u8", 1, { 3 } },
  { ".knots", "f32", 1, { 0, 0, 0, 1, 2, 2, 2 } },
  { "w", "f32", 1, { 1, 2, 1, 1 } },
  { "width", "f32", 1, { 2, 1 } },
  uv
)
local lens =
  { ".core", "f64", 16, { 35, 3.6, 0, 2.4, 0, 0, 0, 0, 0, 1, 5.6, 5, 0, 0, 1, 9 }, scalar = true }
local meshes = write(
  "abc/meshes.abc",
  samples.abc {
    { "a", "Xform_v3", turn, { "shape", "SubD_v1", samples.square(uv), set } },
    { "b", instance = "/a" },
    { "c", "Camera_v1", { lens } },
  }
)
local curves = write(
  "abc/curves.abc",
  samples.abc {
    { "a", "Xform_v3", turn, { "nurbs", "Curve_v2", nurbs } },
    { "ring", "Curve_v2", samples.curves({ 0, 1, 3 }, { arch, arch }) },
  }
)
tousle.mesh(meshes):save(out .. "/abc/our_mesh.abc", { frames = { 1, 2 } })
tousle.hair(curves):save(out .. "/abc/our_hair.abc", { frames = { 1, 2 } })
