local files = require "support.files"
local json = require "dkjson"
local support = require "support"
local tousle = require "tousle"

local u32, f32 = files.u32, files.f32
local FORMATS = { "data", "hair", "obj", "ply", "tfx", "tousle", "usda" }

describe("hair files", function()
  local folder
  before_each(function()
    folder = support.folder()
  end)

  local function read(name, bytes)
    os.remove(folder .. "/" .. name) -- overwriting would wait for the disk
    return tousle.hair(support.write(folder .. "/" .. name, bytes)):evaluate()
  end

  for _, format in ipairs(FORMATS) do
    it("." .. format .. " gives every point back exactly", function()
      for seed = 1, 4 do
        local hair = tousle.hair(files.wandering(seed, 30, format == "tfx" and 8 or nil))
        local path = ("%s/é's %d.%s"):format(folder, seed, format:upper())
        assert.equal(0, files.gap(hair, tousle.hair(hair:save(path) and path)))
      end
    end)

    it("." .. format .. " has the same bytes on any number of threads", function()
      local hair, threads = tousle.hair(files.wandering(1, 1200, 64)), tousle.configure().threads
      local texts = {}
      for index, count in ipairs { 1, 7 } do
        tousle.configure { threads = count }
        hair:save(folder .. "/a." .. format)
        texts[index] = support.read(folder .. "/a." .. format)
      end
      tousle.configure { threads = threads }
      assert.is_true(texts[1] == texts[2])
    end)

    it("." .. format .. " refuses every truncation in one line that names the file", function()
      local path = folder .. "/cut." .. format
      files.tapered(tousle.hair(files.wandering(1, 2, 4))):save(path)
      local whole, intact = support.read(path), 0
      for size = 0, #whole - 1 do
        local ok, result = pcall(read, "cut." .. format, whole:sub(1, size))
        if ok then
          intact = intact + 1
        else
          assert.truthy(result:find("cut." .. format .. ": ", 1, true), result)
          assert.is_nil(result:find("\n"))
        end
      end
      -- USD can lose its last line end. OBJ has no counts, so a shorter list of lines is valid.
      assert.is_true(intact <= (({ usda = 1, obj = 6 * 6 })[format] or 0))
    end)

    it("." .. format .. " is not written for empty hair", function()
      support.assert_fails(function()
        tousle.hair({}):save(folder .. "/none." .. format)
      end, "none." .. format, "nothing to write")
      assert.equal("", files.list(folder))
    end)
  end

  for _, format in ipairs { "hair", "tousle", "usda" } do
    it("." .. format .. " keeps tapering diameters and colours", function()
      local line = support.curve(4, function(t)
        return { 0, 0.3 * t, 0 }
      end)
      local hair = files.tapered(tousle.hair { line })
      hair
        :paint({ attribute = "color", value = { 0.5, 0.25, 0.125 } })
        :save(folder .. "/a." .. format)
      local strand = tousle.hair(folder .. "/a." .. format):strand(1)
      for k, width in ipairs { 8e-5, 6e-5, 4e-5, 2e-5 } do
        assert.near(width, strand.widths[k], 1e-10)
      end
      local color = strand.attributes.color
      assert.same({ 0.5, 0.25, 0.125 }, type(color[1]) == "table" and color[4] or color)
    end)
  end

  it("converts units and axes on the way out, and back on the way in", function()
    local hair = tousle.hair { { { 0, 0, 0 }, { 0.1, 0.2, 0.3 } } }
    for _, case in ipairs {
      { { unit = "cm", up = "z" }, { 10, -30, 20 } },
      { { unit = "cm", up = "z", facing = "y", handed = "left" }, { 10, 30, 20 } },
      { { unit = "mm", handed = "left" }, { -100, 200, 300 } },
    } do
      hair:save(folder .. "/a.hair", case[1])
      support.assert_close(case[2], tousle.hair(folder .. "/a.hair"):strand(1).points[2], 1e-4)
      local back = tousle.hair(folder .. "/a.hair", case[1])
      assert.is_true(files.gap(hair, back) < 1e-7)
      assert.near(8e-5, back:strand(1).widths[1], 1e-10)
    end
  end)

  it("gives the default width, in any unit, to a file that holds no widths", function()
    local hair = tousle.hair { { { 0, 0, 0 }, { 0.1, 0.2, 0.3 } } }
    for _, name in ipairs { "/a.obj", "/a.data" } do
      hair:save(folder .. name, { unit = "cm" })
      assert.near(8e-5, tousle.hair(folder .. name, { unit = "cm" }):strand(1).widths[1], 1e-10)
    end
  end)

  it("keeps hair 10 km out to a micron, or warns that it cannot", function()
    local hair = tousle.hair { { { 1e4, 1.5, 0 }, { 1e4 + 0.012345, 1.6, 0 } } }
    for _, format in ipairs { "obj", "tousle", "usda" } do
      hair:save(folder .. "/far." .. format)
      assert.is_true(files.gap(hair, tousle.hair(folder .. "/far." .. format)) < 1e-6)
    end
    assert.truthy(support
      .warnings(function()
        hair:save(folder .. "/far.hair")
      end)
      :find("so far from the origin"))
  end)

  it("names a one-point strand and leaves it out", function()
    local heard = support.warnings(function()
      tousle.hair({ { { 0, 0, 0 }, { 0, 1, 0 } }, { { 1, 0, 0 } } }):save(folder .. "/a.usda")
    end)
    assert.truthy(heard:find("strand 2 has only one point"))
    assert.equal(1, tousle.hair(folder .. "/a.usda"):count())
  end)

  describe("laid out by their specifications", function()
    local function yuksel(strands, points, arrays, segments)
      local counts = u32(strands) .. u32(points) .. u32(arrays) .. u32(segments)
      return "HAIR" .. counts .. f32(0.25, 0, 1, 0.5, 0) .. ("x"):rep(88)
    end

    it(".hair takes absent arrays from its header", function()
      local strand = read("a.hair", yuksel(1, 2, 2, 1) .. f32(0, 0, 0, 1, 2, 3)):strand(1)
      assert.same({ { 0, 0, 0 }, { 1, 2, 3 } }, strand.points)
      assert.same({ 0.25, 0.25 }, strand.widths)
      assert.same({ 1, 0.5, 0 }, strand.attributes.color)
    end)

    it(".hair gives uncoloured hair a colour for other programs, and none for us", function()
      local path = folder .. "/a.hair"
      tousle.hair(files.wandering(1, 2, 4)):save(path)
      assert(files.f32_at(support.read(path), 28) > 0.1)
      assert.is_nil(tousle.hair(path):strand(1).attributes.color)
    end)

    it(".hair has points straight after an odd number of segment counts", function()
      local hair = read("a.hair", yuksel(1, 3, 3, 9) .. "\2\0" .. f32(0, 0, 0, 0, 1, 0, 0, 3, 0))
      assert.equal(3, hair:stats().length.total)
    end)

    it(".hair is refused for wrong counts, huge counts and NaNs", function()
      for cause, bytes in pairs {
        ["its header says 2"] = yuksel(1, 2, 2, 5) .. f32(0, 0, 0, 1, 2, 3),
        ["promises 4000000000 strands"] = yuksel(4e9, 4e9, 2, 0),
        ["point 2 of strand 1"] = yuksel(1, 2, 2, 1) .. f32(0, 0, 0, 1, 2) .. files.NAN,
        ["'width' is not finite"] = yuksel(1, 1, 6, 0) .. f32(0, 0, 0) .. files.NAN,
      } do
        support.assert_fails(function()
          read("bad.hair", bytes)
        end, "bad.hair", cause)
      end
    end)

    it(".data drops placeholder strands, and must be used up exactly", function()
      local bytes = u32(3) .. u32(0) .. u32(1) .. f32(0, 0, 0) .. u32(2) .. f32(1, 0, 0, 1, 2, 0)
      assert.same({ { 1, 0, 0 }, { 1, 2, 0 } }, read("a.data", bytes):strand(1).points)
      support.assert_fails(function()
        read("b.data", bytes .. "??")
      end, "2 bytes after its last strand")
    end)

    it(".tfx pins two points and always has root UVs", function()
      tousle.hair(files.wandering(1, 3, 4)):save(folder .. "/a.tfx")
      local bytes = support.read(folder .. "/a.tfx")
      local header = f32(4) .. u32(3) .. u32(4) .. u32(160) .. u32(160 + 12 * 16)
      assert.equal(header, bytes:sub(1, 20))
      for k = 0, 11 do
        assert.equal(k % 4 < 2 and 0 or 1, files.f32_at(bytes, 160 + 16 * k + 12))
      end
    end)

    it(".tfx is resampled to a count that it allows", function()
      local hair = tousle.hair(files.wandering(1, 3, 20))
      local heard = support.warnings(function()
        hair:save(folder .. "/a.tfx")
      end)
      local points = tousle.hair(folder .. "/a.tfx"):strand(3).points
      assert.equal(32, #points)
      support.assert_close(hair:strand(3).points[20], points[32], 1e-6)
      assert.truthy(heard:find("to 32; worst error"))
    end)

    it("OBJ has one line for each segment", function()
      tousle.hair({ { { 0, 0, 0 }, { 0, 0.1, 0 }, { -1.5, 1e-9, 250 } } }):save(folder .. "/a.obj")
      local expected = "# Tousle\nv 0 0 0\nv 0 0.1 0\nv -1.5 1e-9 250\nl 1 2\nl 2 3\n"
      assert.equal(expected, support.read(folder .. "/a.obj"))
    end)
  end)

  it("writes meshes with their order, quads, UVs and names", function()
    local text = "v 0 0 0\nv 1 0 0\nv 9 9 9\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0.5\n"
      .. "o tête\ng left side\nusemtl skin\nf 1/1 2/2 4/1 5/2\ng right\nf 1/2 5/1 4/1\n"
    local mesh = tousle.mesh(support.write(folder .. "/in.obj", text))
    mesh:save(folder .. "/out.obj"):save(folder .. "/out.tousle"):save(folder .. "/out.usda")
    assert.equal(mesh:hash(), tousle.mesh(folder .. "/out.obj"):hash())
    assert.equal(mesh:hash(), tousle.mesh(folder .. "/out.tousle"):hash())
    local stats = tousle.mesh(folder .. "/out.usda"):stats()
    assert.same({ 5, 2, 1.5, true }, { stats.positions, stats.faces, stats.area, stats.uvs })
  end)

  it("agrees with the facts measured from real files", function()
    local expected = json.decode(support.read(support.data("expected.json"))).files
    local checked = 0
    for name, facts in pairs(expected) do
      if facts.kind == "hair" and not name:find("%.abc$") then
        local status, output = support.tousle("info", support.data(name), "--json")
        assert.equal(0, status, name)
        local stats = json.decode(output)
        assert.equal(facts.strands, stats.strands, name)
        -- The facts are of control points. A spline is shorter than they are, and within their box.
        local slack = 1e-5 * support.distance({ 0, 0, 0 }, facts.bbox.max)
        local ratio = stats.length.total / facts.total_length
        if name:find("%.usda$") then
          assert.is_true(ratio > 0.9 and ratio < 1, name)
          for axis = 1, 3 do
            assert.is_true(stats.bounds.min[axis] > facts.bbox.min[axis] - slack, name)
            assert.is_true(stats.bounds.max[axis] < facts.bbox.max[axis] + slack, name)
          end
        else
          assert.equal(facts.points, stats.points, name)
          assert.near(1, ratio, 1e-5)
          support.assert_close(facts.bbox.min, stats.bounds.min, slack)
          support.assert_close(facts.bbox.max, stats.bounds.max, slack)
        end
        support.warnings(function()
          local first = tousle.hair(support.data(name)):strand(1).points[1]
          support.assert_close(facts.first_point, first, slack)
        end)
        checked = checked + 1
      end
    end
    assert.equal(7, checked)
  end)
end)
