-- Maps in formats other than PNG, and what is painted on vertices. ImageMagick wrote the fixtures:
-- blocks of 8 pixels whose red rises in thirds to the right, with green above and a fifth of blue.

local measured = require "support.measured"
local samples = require "support.samples"
local support = require "support"
local tousle = require "tousle"

local field = tousle.field

local TOLERANCES = {
  ["alpha.tga"] = 1e-6,
  ["float.tif"] = 1e-6,
  ["grey.jpg"] = 0.01,
  ["grey.tif"] = 1e-6,
  ["palette.tif"] = 1e-6,
  ["piz.exr"] = 1e-3,
  ["planes.tiff"] = 1e-6,
  ["progressive.jpg"] = 0.01,
  ["rle.tga"] = 1e-6,
  ["tiled.tif"] = 1e-6,
  ["zip.exr"] = 1e-3,
}

describe("a map", function()
  for name, tolerance in pairs(TOLERANCES) do
    local path = "tests/support/maps/" .. name

    it("reads from " .. name, function()
      local image = tousle.image(path)
      for column = 0, 3 do
        for row = 0, 1 do
          local red = column / 3
          local right = name:find("grey") and { red, red, red } or { red, 1 - row, 0.2 }
          local pixel = image:pixel(8 * column + 4, 8 * row + 4)
          support.assert_close(right, pixel, tolerance)
          assert.equal(1, pixel[4])
        end
      end
    end)

    it("is refused when " .. name .. " is cut short", function()
      local bytes = support.read(path)
      for _, share in ipairs { 0, 0.05, 0.3, 0.6 } do
        support.assert_fails(function()
          tousle.image(measured.file(name, bytes:sub(1, math.floor(share * #bytes)))):evaluate()
        end, name)
      end
    end)
  end

  it("is refused at once when an EXR's header asks for gigabytes", function()
    local bytes = support.read("tests/support/maps/zip.exr")
    local greedy = bytes:sub(1, 8) .. "note\0blob\0\0\0\0\112" .. bytes:sub(9)
    support.assert_fails(function()
      tousle.image(measured.file("greedy.exr", greedy)):evaluate()
    end, "note")
  end)

  it("masks a scalp", function()
    local green = field.map("tests/support/maps/rle.tga", { channel = "green" })
    assert.near(0.5, support.plane(1):scalp({ mask = green }):stats().area, 0.01)
  end)
end)

describe("what is painted on vertices", function()
  local function assert_red_is_x(mesh)
    local red = field.vertex_color(mesh, { channel = "red" })
    local roots = mesh:scalp({}):guides({ count = 20 }):paint { attribute = "red", value = red }
    for i = 1, 20 do
      assert.near(roots:strand(i).points[1][1], roots:strand(i).attributes.red, 1e-5)
    end
  end

  it("masks a scalp, which a file then keeps", function()
    local text = "v 0 0 0 0 0 0\nv 1 0 0 1 1 1\nv 1 0 -1 1 1 1\nv 0 0 -1 0 0 0\nf 1 2 3 4\n"
    local mesh, path = tousle.mesh(measured.file("a.obj", text)), support.folder() .. "/a.tousle"
    local scalp = mesh:scalp { mask = field.vertex_color(mesh):above(0.75) }
    assert.near(0.25, scalp:stats().area, 0.01)
    scalp:guides({ count = 10 }):save(path)
    assert(tousle.hair(path):grow({ count = 200 }):stats().bounds.min[1] > 0.74)
  end)

  it("comes from glTF", function()
    local mesh = tousle.mesh(measured.file(
      "a.glb",
      samples.glb(function(document)
        local attributes = document.meshes[1].primitives[1].attributes
        attributes.COLOR_0 = attributes.POSITION
      end)
    ))
    assert_red_is_x(mesh)
  end)

  it("comes from FBX", function()
    local text = [[; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400
}
GlobalSettings: { Properties70: { P: "UnitScaleFactor", "double", "Number", "",100
}
}
Objects: {
Geometry: 1, "Geometry::", "Mesh" {
Vertices: *12 { a: 0,0,0,1,0,0,1,0,-1,0,0,-1
}
PolygonVertexIndex: *6 { a: 0,1,-3,0,2,-4
}
LayerElementColor: 0 {
MappingInformationType: "ByPolygonVertex"
ReferenceInformationType: "IndexToDirect"
Colors: *8 { a: 0,0,0,1,1,0,0,1
}
ColorIndex: *6 { a: 0,1,1,0,1,0
}
}
Layer: 0 { LayerElement: { Type: "LayerElementColor"
TypedIndex: 0
}
}
}
Model: 2, "Model::Square", "Mesh" { Version: 232
}
}
Connections: {
C: "OO",2,0
C: "OO",1,2
}
]]
    assert_red_is_x(tousle.mesh(measured.file("a.fbx", text)))
  end)

  it("is an error where there is none", function()
    local plane = support.plane(1)
    support.assert_fails(function()
      plane:scalp({ mask = field.vertex_color(plane) }):stats()
    end, "no vertex colours")
    support.assert_fails(function()
      field.skin_weight(plane, "Head")
    end, "no skin weights")
  end)

  it("includes skin weights, by joint", function()
    local body = tousle.mesh(support.data("characters/mesh2motion_human.glb"))
    local joints, bounds = body:joints(), body:stats().bounds
    local roots = body:scalp({}):guides { count = 200, points = 2 }
    roots = roots:paint {
      attribute = "shares",
      value = {
        field.skin_weight(body, joints),
        field.skin_weight(body, "DEF-head", { children = true }),
      },
    }
    local on_head = 0
    for i = 1, 200 do
      local strand = roots:strand(i)
      assert.near(1, strand.attributes.shares[1], 1e-5)
      if strand.attributes.shares[2] > 0.5 then
        on_head = on_head + 1
        assert(strand.points[1][2] > 0.8 * bounds.max[2])
      end
    end
    assert(on_head > 5)
    support.assert_fails(function()
      field.skin_weight(body, "haed")
    end, "haed")
  end)
end)
