local files = require "support.files"
local support = require "support"
local tousle = require "tousle"

describe("USD text", function()
  local folder
  before_each(function()
    folder = support.folder()
  end)

  local function read(text, header)
    local path = support.write(folder .. "/a.usda", "#usda 1.0\n" .. (header or "") .. "\n" .. text)
    return tousle.hair(path)
  end

  local function curves(counts, points, more)
    return ('def BasisCurves "c" {\nint[] curveVertexCounts = [%s]\npoint3f[] points = [%s]\n%s\n}'):format(
      counts,
      points,
      more or 'uniform token type = "linear"'
    )
  end

  local ARCH, STICK = "(0,0,0), (0,6,0), (6,6,0), (6,0,0)", "(0,0,0), (1,0,0)"

  local function arch(basis, wrap, more)
    local tokens = ('uniform token basis = "%s"; uniform token wrap = "%s"\n'):format(basis, wrap)
    return read(curves(4, ARCH, tokens .. (more or ""))):strand(1)
  end

  it("evaluates Bezier curves, which are the default", function()
    local points = read(curves(4, ARCH, "")):strand(1).points
    for k, point in ipairs(points) do
      local t = (k - 1) / (#points - 1)
      support.assert_close({ 18 * t ^ 2 - 12 * t ^ 3, 18 * t * (1 - t), 0 }, point, 1e-5)
    end
    assert.equal(9, #points)
  end)

  it("starts a B-spline at a sixth, two thirds and a sixth of its first points", function()
    local points = arch("bspline", "nonperiodic").points
    support.assert_close({ 1, 5, 0 }, points[1], 1e-5)
    support.assert_close({ 3, 5.75, 0 }, points[3], 1e-5)
    support.assert_close({ 5, 5, 0 }, points[#points], 1e-5)
  end)

  it("takes Catmull-Rom curves through their inner points", function()
    local points = arch("catmullRom", "nonperiodic").points
    support.assert_close({ 0, 6, 0 }, points[1], 1e-5)
    support.assert_close({ 3, 6.75, 0 }, points[3], 1e-5)
    support.assert_close({ 6, 6, 0 }, points[#points], 1e-5)
  end)

  it("takes pinned curves to both ends, and closes periodic ones", function()
    for _, basis in ipairs { "bspline", "catmullRom" } do
      local pinned, closed = arch(basis, "pinned").points, arch(basis, "periodic").points
      support.assert_close({ 0, 0, 0 }, pinned[1], 1e-5)
      support.assert_close({ 6, 0, 0 }, pinned[#pinned], 1e-5)
      support.assert_close(closed[1], closed[#closed], 1e-5)
      assert.equal(17, #closed)
    end
  end)

  it("spreads widths by their interpolation", function()
    local function middle(widths, interpolation)
      local line = ('float[] widths = [%s] (interpolation = "%s")'):format(widths, interpolation)
      return arch("bezier", "nonperiodic", line).widths[5]
    end
    assert.equal(3, middle("3", "constant"))
    assert.equal(3, middle("4, 2", "varying"))
    assert.equal(3, middle("0, 8, 0, 0", "vertex"))
    support.assert_fails(function()
      middle("1, 2, 3", "vertex")
    end, "a.usda: line 7", "3 widths fit neither")
  end)

  it("applies nested transforms in their order, and scales widths", function()
    local strand = read([[def Xform "a" {
      double3 xformOp:translate = (10, 0, 0)
      float3 xformOp:rotateXYZ = (90, 0, 90)
      uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
      def Xform "b" {
        matrix4d xformOp:transform = ((2,0,0,0), (0,2,0,0), (0,0,2,0), (0,1,0,1))
        uniform token[] xformOpOrder = ["xformOp:transform"]
    ]] .. curves(2, STICK, 'token type = "linear"; float[] widths = [1]') .. "}}"):strand(1)
    support.assert_close({ 10, 0, 1 }, strand.points[1], 1e-6)
    support.assert_close({ 10, 2, 1 }, strand.points[2], 1e-6)
    assert.near(2, strand.widths[1], 1e-6)
  end)

  it("follows the file's unit and up axis, unless told otherwise", function()
    local hair = read(curves(2, "(0,0,0), (0,-20,10)"), '(metersPerUnit = 0.01\nupAxis = "Z")')
    support.assert_close({ 0, 0.1, 0.2 }, hair:strand(1).points[2], 1e-7)
    local told = tousle.hair(folder .. "/a.usda", { unit = "m", up = "y" })
    support.assert_close({ 0, -20, 10 }, told:strand(1).points[2], 1e-7)
  end)

  it("plays time samples in seconds, turning rather than cutting the corner", function()
    local hair = read([[def Xform "a" {
      float xformOp:rotateZ.timeSamples = { 96: 180, 48: 0 }
      uniform token[] xformOpOrder = ["xformOp:rotateZ"]
    ]] .. curves(2, STICK) .. "}", "(timeCodesPerSecond = 48)")
    support.assert_close({ 1, 0, 0 }, hair:strand(1).points[2], 1e-6)
    support.assert_close({ 0, 1, 0 }, hair:at(1.5):strand(1).points[2], 1e-6)
    support.assert_close({ -1, 0, 0 }, hair:at(99):strand(1).points[2], 1e-6)
  end)

  it("leaves out prims that are not drawn, and groups the rest", function()
    local one = curves(2, STICK)
    local hair = read(table.concat({
      one,
      'class "k" {' .. one .. "}",
      'def "off" (active = false) {' .. one .. "}",
      'def "hidden" { token visibility = "invisible"\n' .. one .. "}",
      'def Scope "s" (doc = """a } ( "b" """) { # )\n /* } */ rel r = </a>\n' .. one .. "}",
    }, "\n"))
    assert.equal(2, hair:count())
    assert.same({ 2, 1 }, { hair:strand(2).id, hair:strand(2).attributes.group })
  end)

  it("reads the same with CRLF, CR, no-break spaces or a byte-order mark", function()
    local expected = read(curves(4, ARCH, "# a comment")):hash()
    local text = support.read(folder .. "/a.usda")
    for _, variant in ipairs {
      (text:gsub("\n", "\r\n")),
      (text:gsub("\n", "\r")),
      (text:gsub(" = ", "\194\160=\194\160")),
      "\239\187\191" .. text,
      "\255\254" .. text:gsub(".", "%0\0"),
    } do
      assert.equal(expected, tousle.hair(support.write(folder .. "/b.usd", variant)):hash())
    end
  end)

  it("names the line and the cause of a fault", function()
    for text, cause in pairs {
      [curves(3, STICK)] = "line 3: curveVertexCounts add up to 3, but there are 2 points",
      [curves(2, "(0,0,0), (1,nan,0)")] = "line 5: 'points' has something that is not a finite",
      [curves(2, "(0,0,0), (1,5,0,0)")] = "line 5: 'points' has a tuple of the wrong size",
      [curves(-2, STICK)] = "line 4: 'curveVertexCounts' has -2",
      [curves(2, STICK, 'token basis = "hermite"')] = "line 6: curves of basis 'hermite'",
      [curves(2, ("("):rep(999))] = "at most 128 deep",
      [('def "a" {'):rep(999)] = "at most 128 deep",
    } do
      support.assert_fails(function()
        read(text):evaluate()
      end, "a.usda", cause)
    end
  end)

  it("says that binary and composed files need usdcat", function()
    local composed = '#usda 1.0\ndef "a" (prepend references = @b.usda@</b>) {}'
    for name, bytes in pairs { ["a.usd"] = "PXR-USDC\0\0", ["b.usda"] = composed } do
      local path = support.write(folder .. "/" .. name, bytes)
      local status, _, message = support.run(
        { support.command, "info", path },
        { env = { PATH = "" } }
      )
      assert.equal(1, status)
      assert.truthy(message:find(name .. ": .* needs OpenUSD's usdcat on PATH"))
    end
  end)

  it("carries ids and a user's attributes, even under names that USD uses", function()
    local hair = tousle
      .hair(files.wandering(1, 20))
      :paint({ attribute = "wet", value = tousle.field.along { 0, 1 } })
      :paint({ attribute = "root_uv", value = { 0.25, 0.5 } })
      :paint({ attribute = "id", value = 7, meaning = "index" })
      :guides { count = 3 }
    hair:save(folder .. "/a.usda")
    local ours, theirs = hair:strand(3), tousle.hair(folder .. "/a.usda"):strand(3)
    assert.equal(ours.id, theirs.id)
    assert.same(ours.attributes.wet, theirs.attributes.wet)
    assert.same({ 0.25, 0.5 }, theirs.attributes.root_uv)
    assert.equal(7, theirs.attributes._id)
  end)
end)

describe("USD from other programs", function()
  local function mesh(name, height, more)
    return ([[def Mesh "%s" {
      int[] faceVertexCounts = [3]
      PointIndex[] faceVertexIndices = [0, 1, 2]
      PointFloat[] points = [(0, 0, 0), (1, 0, 0), (0, %d, 0)]
      %s
    }
    ]]):format(name, height, more or "")
  end

  local function stats(text)
    return tousle.mesh(support.write(support.folder() .. "/a.usda", "#usda 1.0\n" .. text)):stats()
  end

  it("may use the old names of types", function()
    local moved = [[Matrix4d xformOp:transform = ((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,2,0,1))
      Vec3f xformOp:scale = (1, 3, 1)
      uniform token[] xformOpOrder = ["xformOp:transform", "xformOp:scale"] ]]
    assert.equal(5, stats(mesh("a", 1, moved)).bounds.max[2])
  end)

  it("is read without its proxies, guides and invisible prims", function()
    local proxy = mesh("b", 2, 'uniform token purpose = "proxy"')
    local guide = ('def Scope "c" { uniform token purpose = "guide"\n%s }\n'):format(mesh("d", 3))
    local hidden = mesh("e", 4, 'token visibility.timeSamples = { 1: "invisible" }')
    assert.equal(1, stats(proxy .. guide .. hidden .. mesh("a", 1)).bounds.max[2])
    assert.equal(2, stats(proxy .. guide .. hidden).bounds.max[2])
    assert.equal(3, stats(guide .. hidden).bounds.max[2])
  end)
end)
