local files = require "support.files"
local measured = require "support.measured"
local samples = require "support.samples"
local support = require "support"
local tousle = require "tousle"

local function read(path)
  return tousle.mesh(path):evaluate()
end

local function stats(name, bytes, options)
  return tousle.mesh(measured.file(name, bytes), options):stats()
end

describe("real meshes", function()
  it("agree with what other readers measured", function()
    local count = measured.each(function(facts)
      return facts.kind == "mesh"
    end, function(path, facts, name)
      local mesh = tousle.mesh(path, { unit = 1 })
      local found = mesh:stats()
      assert.are.same(
        { facts.positions, facts.faces, facts.triangles, facts.has_uvs },
        { found.positions, found.faces, found.triangles, found.uvs }
      )
      for _, part in ipairs(facts.group_names) do
        assert.is_true(mesh:part(part):stats().faces > 0)
      end
      if name:find("sausage.*fbx") then -- measured without its node's scale along Y
        assert.is_near(facts.bbox.max[2] * 37 / 30, found.bounds.max[2], 1e-4)
        return
      end
      measured.assert_bounds(facts.bbox, mesh)
      local flat = facts.surface_area_by_polygon_normal or facts.surface_area
      assert.is_true(
        found.area > flat * 0.999 - 1e-9 and found.area < facts.surface_area * 1.001 + 1e-9
      )
      if name:find("concave") then assert.is_near(flat, found.area, 1e-5) end
    end)
    assert.are.equal(28, count)
  end)

  it("come in metres where the file gives its unit", function()
    local path = support.data("characters/maya_kenney_character_7700_binary.fbx")
    assert.is_near(3.77, tousle.mesh(path):stats().bounds.max[2], 0.01)
    assert.is_near(0.377, tousle.mesh(path, { unit = "mm" }):stats().bounds.max[2], 0.001)
  end)

  it("face outwards", function()
    for _, name in ipairs {
      "maya_animatedCube.abc",
      "maya_game_sausage_7500_ascii_wiggle.fbx",
      "Fox.glb",
    } do
      assert.is_true(measured.volume(tousle.mesh(support.data("characters/" .. name))) > 0, name)
    end
  end)

  it("grow hair smoothly across the seams of unwelded triangles", function()
    local fox = tousle.mesh(support.data("characters/Fox.glb"), { unit = "cm" })
    local points, _, faces = measured.contents(fox)
    local welded, numbers = {}, {}
    for _, face in ipairs(faces) do
      for k, vertex in ipairs(face) do
        local place = table.concat(points[vertex], " ")
        if not numbers[place] then
          welded[#welded + 1] = points[vertex]
          numbers[place] = #welded
        end
        face[k] = numbers[place]
      end
    end
    assert.are.equal(290, #welded)
    local options = { count = 60, points = 2, length = 0.05 }
    local split = fox:scalp():guides(options)
    local joined = tousle.mesh { points = welded, faces = faces }:scalp():guides(options)
    for i = 1, 60 do
      support.assert_close(joined:strand(i).points[2], split:strand(i).points[2], 1e-4)
    end
    assert.is_not_nil(split:strand(1).attributes.root_uv)
  end)
end)

describe("PLY", function()
  local ENCODINGS = { "ascii", "binary_little_endian", "binary_big_endian" }
  local TEXT = samples.ply("ascii")

  it("reads the same square from every encoding", function()
    for _, encoding in ipairs(ENCODINGS) do
      local mesh = tousle.mesh(measured.file("square.ply", samples.ply(encoding)))
      assert.are.equal(support.plane(1):hash(), mesh:hash())
    end
  end)

  it("reads text as Windows saves it", function()
    local saved = "\239\187\191" .. TEXT:upper():gsub("\n", " \r\n"):gsub(" ", "\t")
    assert.are.equal(support.plane(1):hash(), tousle.mesh(measured.file("Tête.PLY", saved)):hash())
  end)

  it("refuses every truncation", function()
    for _, encoding in ipairs(ENCODINGS) do
      measured.assert_cuts_fail("cut.ply", samples.ply(encoding), read, encoding == "ascii" and 1)
    end
  end)

  it("says what is wrong, and where", function()
    for _, case in ipairs {
      { "4 0 1 2 3", "4 0 1 2 9", "uses vertex 10 of 4" },
      { "1 0 0 255", "1 nan 0 255", "line 17" },
      { "vertex 4", "vertex 2000000000", "line 20" },
      { "float x", "real x", "'real' is not a PLY type" },
      { "property uchar", "property\194\160uchar", "line 8: 'property" },
      { "element face 1", "element other 1", "has no faces" },
    } do
      support.assert_fails(function()
        stats("bad.ply", (TEXT:gsub(case[1], case[2])))
      end, "bad.ply", case[3])
    end
  end)
end)

describe("glTF", function()
  local function with_buffer(uri, name, text_before)
    local document, buffer = samples.gltf_parts()
    document.buffers[1].uri = "URI"
    local text = samples.json(document):gsub("URI", function()
      return uri
    end)
    local path = measured.file("square.gltf", (text_before or "") .. text)
    return path, support.write(path:gsub("[^/]*$", name, 1), buffer), buffer
  end

  it("turns its UVs the right way up", function()
    local mesh = tousle.mesh(measured.file("square.glb", samples.glb()))
    local root = mesh:scalp():guides { count = 1 }:strand(1)
    assert.is_near(root.points[1][1], root.attributes.root_uv[1], 1e-6)
    assert.is_near(-root.points[1][3], root.attributes.root_uv[2], 1e-6)
  end)

  it("places nodes by their parents, and keeps a mirrored mesh facing outwards", function()
    local mesh = tousle.mesh(measured.file(
      "nested.glb",
      samples.glb(function(document)
        local attributes = document.meshes[1].primitives[1].attributes
        attributes.JOINTS_0, attributes.WEIGHTS_0 = nil, nil
        document.nodes[1], document.skins = { name = "Empty" }, nil
        document.nodes[4].mesh, document.nodes[4].scale = 0, { -2, 1, 1 }
      end)
    ))
    measured.assert_bounds({ min = { -1, 0, -2 }, max = { 1, 0, -1 } }, mesh)
    assert.is_true(mesh:scalp():guides { count = 1 }:strand(1).points[2][2] > 0)
  end)

  it("finds its buffer however the name is written", function()
    for _, uri in ipairs { "t%C3%AAte%201.bin", "t\\u00eate 1.bin", ".\\\\tête 1.bin" } do
      assert.are.equal(
        1,
        tousle.mesh((with_buffer(uri, "tête 1.bin", "\239\187\191"))):stats().area
      )
    end
  end)

  it("notices when only its buffer changes or is lost", function()
    local path, beside, buffer = with_buffer("data.bin", "data.bin")
    assert.are.equal(0, tousle.mesh(path):stats().bounds.max[2])
    support.write(beside, buffer:sub(1, 12) .. samples.pack("f32", 3) .. buffer:sub(17))
    assert.are.equal(3, tousle.mesh(path):stats().bounds.max[2])
    os.remove(beside)
    support.assert_fails(function()
      read(path)
    end, "square.gltf", "data.bin")
  end)

  it("names what is not a number in a transform, and what is not JSON", function()
    local path = with_buffer("data.bin", "data.bin")
    local text = support.read(path)
    for flaw, expected in pairs {
      ["null,0,0"] = "nodes[2] has null for a number in its translation",
      ["NaN,0,0"] = "line 2: has NaN where JSON",
      ["1,0,0, "] = "line 2: has , where JSON",
    } do
      support.write(path, (text:gsub('"translation":%b[]', '\n"translation":[' .. flaw .. "]", 1)))
      support.assert_fails(function()
        read(path)
      end, "square.gltf", expected)
    end
  end)

  it("survives a node that is its own child, and counts beyond the file", function()
    for _, change in ipairs {
      function(document)
        document.nodes[4].children = { 1 }
      end,
      function(document)
        document.accessors[2].count = 2 ^ 30
      end,
    } do
      support.assert_fails(function()
        stats("bad.glb", samples.glb(change))
      end, "bad.glb")
    end
  end)

  it("refuses every truncation", function()
    measured.assert_cuts_fail("cut.glb", samples.glb(), read)
    local path, beside, buffer = with_buffer("data.bin", "data.bin")
    local encoded = files.base64(buffer)
    local embedded =
      support.read(path):gsub("data%.bin", "data:application/octet-stream;base64," .. encoded)
    measured.assert_cuts_fail("cut.gltf", embedded, read)
    for size = 0, #buffer - 1, 37 do
      support.write(beside, buffer:sub(1, size))
      assert.has_error(function()
        read(path)
      end)
    end
  end)
end)

describe("FBX", function()
  it("refuses truncations of text and of binary", function()
    local text = support.read(support.data("characters/maya_game_sausage_7500_ascii_wiggle.fbx"))
    local needed = select(2, text:find("Connections:.-}"))
    measured.assert_cuts_fail("cut.fbx", text, read, #text - needed, 53)
    local binary = support.read(support.data("characters/maya_kenney_character_7700_binary.fbx"))
    measured.assert_cuts_fail("cut.fbx", binary, read, 200, 7919)
  end)

  it("is an error, never a crash, with bytes overwritten at random", function()
    local binary = support.read(support.data("characters/maya_kenney_character_7700_binary.fbx"))
    local path, state, refused = support.folder() .. "/noise.fbx", 7, 0
    for _ = 1, 12 do
      state = state * 16807 % 2147483647
      local at = state % (#binary - 64)
      support.write(path, binary:sub(1, at) .. ("\255"):rep(32) .. binary:sub(at + 33))
      local ok, result = pcall(read, path)
      refused = refused + (ok and 0 or 1)
      assert.is_true(ok or (result:find("noise.fbx", 1, true) and not result:find("\n")), result)
    end
    assert.is_true(refused > 0)
  end)
end)

describe("part", function()
  local TWO =
    samples.obj(samples.SQUARE, "o Left\ng a b\nusemtl Skin\nf 1 2 3\no Right\ng c\nf 1 3 4\n")

  it("picks by object, group or material, in any letter case", function()
    local mesh = tousle.mesh(measured.file("two.obj", TWO))
    for name, area in pairs { left = 0.5, B = 0.5, c = 0.5, skin = 1 } do
      assert.are.equal(area, mesh:part(name):stats().area)
    end
    assert.are.equal(2, mesh:part { "Left", "c" }:stats().faces)
    local square = tousle.mesh(measured.file("square.glb", samples.glb()))
    for _, name in ipairs { "Body", "Square", "Peau é" } do
      assert.are.equal(2, square:part(name):stats().faces)
    end
  end)

  it("lists the right names for a wrong one", function()
    support.assert_fails(function()
      tousle.mesh(measured.file("two.obj", TWO)):part("Head"):stats()
    end, "no part named 'Head'", "'Left', 'Right'", "'Skin'")
  end)
end)
