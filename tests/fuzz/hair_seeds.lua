-- Small files in each hair format, for the fuzzers to start from.

local tousle = require "tousle"
local out, field = tousle.arg("out", ""), tousle.field

local body = tousle.mesh {
  points = { { 0, 0, 0 }, { 0.1, 0, 0 }, { 0.1, 0, -0.1 }, { 0, 0, -0.1 } },
  faces = { { 1, 2, 3, 4 } },
  uvs = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } },
}
local hair = tousle
  .hair {
    { { 0, 0, 0 }, { 0, 0.1, 0 }, { 0.01, 0.2, 0 }, { 0.03, 0.3, 0.01 } },
    { { 0.05, 0, 0 }, { 0.05, 0.1, 0 }, { 0.06, 0.2, 0 }, { 0.08, 0.25, 0.01 } },
  }
  :paint { attribute = "color", value = { field.along { 0, 1 }, 0.2, 0.1 } }
local moving =
  hair:attach(body:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 90, 0 } } })

for _, format in ipairs { "hair", "tfx", "data", "obj", "ply", "usda", "tousle" } do
  hair:save(("%s/%s/still.%s"):format(out, format, format))
end
for _, format in ipairs { "obj", "usda", "tousle" } do
  body:save(("%s/%s/mesh.%s"):format(out, format, format))
end
moving:save(out .. "/usda/moving.usda", { frames = { 1, 2 } })
moving:save(out .. "/tousle/moving.tousle", { frames = { 1, 2 }, tolerance = 1e-4 })
local scalp = body:scalp { mask = field.noise { min = 0.5, max = 1 } }
scalp:guides({ count = 2, points = 4 }):curl({ pitch = 1 }):save(out .. "/tousle/bound.tousle")
tousle.render(hair, out .. "/png/hair.png", { size = { 8, 6 } })

local function write(name, bytes)
  local seed = assert(io.open(out .. "/" .. name, "wb"))
  seed:write(bytes)
  seed:close()
end

write(
  "obj/curves.obj",
  "v 0 0 0 1 0 0\nv 0 1 0 2\nv 1 2 0\n#MRGB ff102030\nl 2 1\nl 2 3\ncstype rat bspline\ndeg 2\n"
    .. "curv 0 1 -3 -2 -1\nparm u 0 0 0 1 1 1\nend\nf 1 2 3\n\0"
)
write(
  "ply/strips.ply",
  "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
    .. "property int strand_id\nelement tristrips 1\nproperty list int int vertex_indices\n"
    .. "end_header\n0 0 0 1\n1 0 0 1\n0 1 0 2\n1 1 0 2\n5 0 1 2 3 -1\n"
)
for format, name in pairs { jpeg = "grey.jpg", tga = "rle.tga", tiff = "tiled.tif", exr = "zip.exr" } do
  os.execute(
    ("mkdir -p '%s/%s' && cp tests/support/maps/%s '%s/%s'"):format(out, format, name, out, format)
  )
end

local file = assert(io.open(out .. "/usda/splines.usda", "wb"))
file:write [[
#usda 1.0
( upAxis = "Z"; metersPerUnit = 0.01; timeCodesPerSecond = 48; doc = """a ( b""" )
def Xform "a" ( active = true ) {
  quatf xformOp:orient.timeSamples = { 1: (1, 0, 0, 0), 2: (0.7, 0.7, 0, 0) }
  float3 xformOp:rotateZYX = (10, 20, 30)
  matrix4d xformOp:transform = ((2, 0, 0, 0), (0, 2, 0, 0), (0, 0, 2, 0), (1, 2, 3, 1))
  uniform token[] xformOpOrder = ["xformOp:orient", "!invert!xformOp:rotateZYX", "xformOp:transform"]
  def BasisCurves "b" {
    uniform token basis = "catmullRom"
    uniform token wrap = "pinned"
    int[] curveVertexCounts = [3, 2]
    point3f[] points = [(0, 0, 0), (0, 1, 0), (1, 2, 0), (2, 0, 0), (2, 1, 0)]
    float[] widths = [1, 2, 3, 4, 5] (interpolation = "varying")
    float[] primvars:p = [1, 2, 3, 4] (interpolation = "uniform"; elementSize = 2)
    int[] primvars:p:indices = [1, 0]
  }
  def BasisCurves "c" {
    uniform token wrap = "periodic"
    int[] curveVertexCounts = [3]
    point3f[] points = [(0, 0, 0), (0, 1, 0), (1, 2, 0)]
    rel material:binding = </a>
  }
  def Mesh "d" {
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points = [(0, 0, 0), (0, 1, 0), (1, 2, 0)]
    def GeomSubset "e" { int[] indices = [0] }
  }
}
]]
file:close()
