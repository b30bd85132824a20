-- OBJ and PLY as real programs write them: meshes, vertex colours and strands.

local files = require "support.files"
local measured = require "support.measured"
local support = require "support"
local tousle = require "tousle"

local field = tousle.field
local SQUARE = "v 0 0 0\nv 1 0 0\nv 1 0 -1\nv 0 0 -1\n"

local function mesh_of(name, text)
  return tousle.mesh(measured.file(name, text))
end

local function strands_of(name, text, options)
  local hair, strands = tousle.hair(measured.file(name, text), options), {}
  for i = 1, hair:count() do
    strands[i] = hair:strand(i).points
  end
  return strands, hair
end

-- Asserts that a colour channel equals each root's X.
local function assert_follows_x(mesh, channel)
  local value = field.vertex_color(mesh, { channel = channel })
  local hair = mesh:scalp({}):guides({ count = 20 }):paint { attribute = "read", value = value }
  for i = 1, 20 do
    assert.near(hair:strand(i).points[1][1], hair:strand(i).attributes.read, 1e-5)
  end
end

describe("OBJ meshes", function()
  it("open however their program wrote them", function()
    for _, text in ipairs {
      SQUARE .. "f 1 2 3 4\n\n\0",
      SQUARE .. "f 1 2 3 4\0",
      SQUARE .. "f 1 2 3 4\r\n\0\r\n",
      SQUARE .. "f 1 2 3 4\n" .. ("\0"):rep(300),
      "f 1 2 3 4\n" .. SQUARE,
      SQUARE .. "vt 0 0\nfo 1/0/0 2/0/0 3/0/0 4/0/0\n",
      SQUARE .. "vn -1.#IND00 nan 0\nf 1//1 2//1 3//1 4//1\n",
      SQUARE .. "cstype bezier\ndeg 3\ncurv 0 1 1 2 3 4\nparm u 0 1\nend\nf 1 2 3 4\n",
    } do
      assert.equal(1, mesh_of("a.obj", text):stats().area)
    end
  end)

  it("warn of what is left out", function()
    local said = support.warnings(function()
      local text = SQUARE .. "vt -1.#IND 0\nvt 0 nan\nf 1 2\nf 1/1 2/2 3/1 4/2\n"
      assert.equal(1, mesh_of("a.obj", text):stats().faces)
    end)
    assert.matches("2 UVs are not numbers", said)
    assert.matches("1 faces have fewer than three corners", said)
  end)

  it("refuse zeros that cut a line short, and corners that never come", function()
    for text, cause in pairs {
      ["f 1 2 3" .. ("\0"):rep(300)] = "binary data",
      ["f 1 2 3\nf 1 2 9\nf 1 3 4\n"] = "line 6: uses vertex 9, but there are 4",
      ["vt 0 0\nf 1/1 2/2 3/1\n"] = "line 6: uses UV 2",
    } do
      support.assert_fails(function()
        mesh_of("a.obj", SQUARE .. text):stats()
      end, "a.obj", cause)
    end
  end)

  it("keep the numbers in 3ds Max's names", function()
    local text = SQUARE .. "usemtl Material #25\nf 1 2 3\nusemtl Material #26 # red\nf 1 3 4\n"
    assert.equal(1, mesh_of("a.obj", text):part("Material #26"):stats().faces)
  end)

  it("carry vertex colours in fractions, in bytes and as polypaint", function()
    local painted = "v 0 0 0 0 0 0\nv 1 0 0 0 G 0\nv 1 0 -1 0 G 0\nv 0 0 -1 0 0 0\nf 1 2 3 4\n"
    assert_follows_x(mesh_of("a.obj", (painted:gsub("G", "1.0"))), "green")
    assert_follows_x(mesh_of("a.obj", (painted:gsub("G", "255"))), "green")
    local paint = "#MRGB 00000000ff0000ff\n#MRGB FF0000FF00000000\n"
    for _, channel in ipairs { "blue", "alpha" } do
      assert_follows_x(mesh_of("a.obj", SQUARE .. paint .. "f 1 2 3 4\n\0"), channel)
    end
  end)
end)

describe("OBJ strands", function()
  local function vertices(count)
    local lines = {}
    for k = 1, count do
      lines[k] = ("v %d 0 0\n"):format(k)
    end
    return table.concat(lines)
  end

  local function numbers(text)
    local lists = {}
    for i, points in ipairs((strands_of("a.obj", vertices(40) .. text))) do
      for k, point in ipairs(points) do
        points[k] = ("%d"):format(point[1])
      end
      lists[i] = table.concat(points, " ")
    end
    return table.concat(lists, ", ")
  end

  it("join edges that are shuffled, turned and repeated", function()
    for seed = 1, 20 do
      local random, edges = files.random(seed), {}
      for k = 1, 23 do
        for _ = 1, k % 6 == 0 and 0 or random() < 0.2 and 2 or 1 do
          local turned = k % 6 ~= 1 and random() < 0.5
          local line = ("l %d %d\n"):format(turned and k + 1 or k, turned and k or k + 1)
          table.insert(edges, 1 + math.floor(random() * (#edges + 1)), line)
        end
      end
      local found = {}
      for strand in numbers(table.concat(edges)):gmatch("%d[^,]*") do
        found[#found + 1] = strand
      end
      table.sort(found)
      local right = { "1 2 3 4 5 6", "13 14 15 16 17 18", "19 20 21 22 23 24", "7 8 9 10 11 12" }
      assert.same(right, found)
    end
  end)

  it("run as their edges do, and stay apart where they only share a root", function()
    assert.equal("9 7 3 1", numbers("l 3 1\nl 9 7\nl 7 3\n"))
    assert.equal("1 2 3, 1 4 5", numbers("l 1 2\nl 2 3\nl 1 4\nl 4 5\n"))
    assert.equal("1 2 3, 1 4 5", numbers("l 1 2 3\nl 1 4 5\n"))
    assert.equal("1 2 3, 2 4", numbers("l 1 2\nl 2 3\nl 2 4\n"))
    assert.equal("1 2 3 1", numbers("l 1 2\nl 3 1\nl 2 3\n"))
  end)

  it("may be B-splines, with weights", function()
    local points = strands_of(
      "a.obj",
      "v 1 0 0\nv 1 1 0 0.70710678\nv 0 1 0\ncstype rat bspline\ndeg 2\n"
        .. "curv 0 1 -3 -2 -1\nparm u 0 0 0 1 1 1\nend\n"
    )[1]
    assert(#points > 3)
    for _, point in ipairs(points) do
      assert.near(1, support.distance(point, { 0, 0, 0 }), 1e-6)
    end
    support.assert_close({ 0, 1, 0 }, points[#points], 1e-6)
  end)

  it("are refused where they are too far from the curves to share an origin", function()
    local text = "v 0 2e12 0\nv 1 2e12 0\nl 1 2\nv 0 0 0\nv 0 1 0\n"
      .. "cstype bspline\ndeg 1\ncurv 0 1 3 4\nparm u 0 0 1 1\nend\n"
    assert.error_matches(function()
      strands_of("a.obj", text)
    end, "a.obj: point 1 of strand 2 is not a finite position")
  end)
end)

describe("PLY", function()
  local XYZ = "property float x\nproperty float y\nproperty float z\n"

  local function ply(header, body)
    return "ply\nformat ascii 1.0\n" .. header .. "end_header\n" .. body
  end

  it("winds the triangles of strips alike", function()
    local header = "element vertex 6\n" .. XYZ .. "element tristrips 1\n"
    local points = "0 0 -1\n0 0 0\n1 0 -1\n1 0 0\n2 0 -1\n2 0 0\n"
    for _, strip in ipairs { "6 0 1 2 3 4 5", "10 0 1 2 3 -1 2 3 4 5 -1", "10 0 1 2 3 3 2 2 3 4 5" } do
      local text = ply(header .. "property list int int vertex_indices\n", points .. strip .. "\n")
      local mesh = mesh_of("a.ply", text)
      local all, _, faces = measured.contents(mesh)
      assert.equal(4, #faces)
      for _, face in ipairs(faces) do
        local a, b, c = all[face[1]], all[face[2]], all[face[3]]
        assert.equal(1, (b[3] - a[3]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[3] - a[3]))
      end
    end
  end)

  it("is refused if a name holds a control character, which would hide its values", function()
    support.assert_fails(function()
      mesh_of("a.ply", ply("element vertex 1\n" .. XYZ .. "property uchar red\0\n", "0 0 0 9\n")):stats()
    end, "line 7", "control character 0")
  end)

  it("carries vertex colours", function()
    local colours = "property uchar red\nproperty uchar green\nproperty uchar blue\n"
    local faces = "element face 1\nproperty list uchar int vertex_indices\n"
    local body = "0 0 0 0 9 9\n1 0 0 255 9 9\n1 0 -1 255 9 9\n0 0 -1 0 9 9\n4 0 1 2 3\n"
    assert_follows_x(
      mesh_of("a.ply", ply("element vertex 4\n" .. XYZ .. colours .. faces, body)),
      "red"
    )
  end)

  local FIVE = "0 0 0\n0 1 0\n0 2 0\n1 0 0\n1 1 0\n"
  local RIGHT = { { { 0, 0, 0 }, { 0, 1, 0 }, { 0, 2, 0 } }, { { 1, 0, 0 }, { 1, 1, 0 } } }

  it("reads strands in each layout", function()
    for header, body in pairs {
      ["element edge 3\nproperty int vertex1\nproperty int vertex2\n"] = "3 4\n1 2\n0 1\n",
      ["element line 2\nproperty list uchar int vertex_indices\n"] = "3 0 1 2\n2 3 4\n",
      ["element strand 2\nproperty ushort nsegs\n"] = "2\n1\n",
      ["element strand 2\nproperty int root_index\nproperty int num_points\n"] = "0 3\n3 2\n",
    } do
      assert.same(
        RIGHT,
        (strands_of("a.ply", ply("element vertex 5\n" .. XYZ .. header, FIVE .. body)))
      )
    end
    local numbered = "element vertex 5\n"
      .. XYZ
      .. "property int strand_id\nproperty float radius\n"
    local found, hair =
      strands_of("a.ply", ply(numbered, "0 0 0 7 2\n1 0 0 9 1\n0 1 0 7 1\n1 1 0 9 1\n0 2 0 7 0\n"))
    assert.same(RIGHT, found)
    assert.same({ 4, 2, 0 }, hair:strand(1).widths)
  end)

  it("cuts bare points into strands only when told how", function()
    local text = ply("element vertex 4\n" .. XYZ, "0 0 0\n0 1 0\n1 0 0\n1 1 0\n")
    assert.same(RIGHT[2], strands_of("a.ply", text, { points = 2 })[2])
    support.assert_fails(function()
      strands_of("a.ply", text)
    end, "points = 100")
    support.assert_fails(function()
      strands_of("a.ply", text, { points = 3 })
    end, "4 points", "strands of 3")
  end)

  it("refuses strands that do not add up", function()
    for cause, rest in pairs {
      ["have 6 points, but it has 5"] = { "element strand 2\nproperty int nsegs\n", "2\n2\n" },
      ["vertex 6 of 5"] = {
        "element edge 1\nproperty int vertex1\nproperty int vertex2\n",
        "0 5\n",
      },
    } do
      support.assert_fails(function()
        strands_of("a.ply", ply("element vertex 5\n" .. XYZ .. rest[1], FIVE .. rest[2]))
      end, "a.ply", cause)
    end
  end)

  it("keeps widths, and colours as bytes of sRGB", function()
    local path = support.folder() .. "/a.ply"
    local hair = files.tapered(tousle.hair(RIGHT))
    hair:paint({ attribute = "color", value = { 0.214, 1, 0 } }):save(path)
    assert.truthy(support.read(path):find("\127\255\0", 1, true))
    local strand = tousle.hair(path):strand(1)
    assert.same(hair:strand(1).widths, strand.widths)
    support.assert_close({ 0.214, 1, 0 }, strand.attributes.color[2], 0.003)
  end)
end)
