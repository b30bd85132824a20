-- Finding the head: on public characters, on variants of them, and among things that are not it.

local people = require "support.people"
local support = require "support"
local surfaces = require "support.surfaces"
local tousle = require "tousle"
local util = require "tousle.util"

-- From version 1.0.0, wherever it found the head: the sum of the ids of 300 roots, and of their
-- coordinates weighted by id. First within a hairline; then in the beard and eyebrows, if it had
-- those in their places.
local RELEASED = {
  ["../characters/mesh2motion_human.glb"] = { { 1041467, 2124.2544 }, { 3923293, 1949.5357 } },
  ["crimsom_avatar.vrm"] = { { 971961, 1794.8036 } },
  ["demosthenes_bust.obj"] = { { 1225511, 442.5518 }, { 3763336, 308.3666 } },
  ["kaykit_knight.glb"] = { { 718340, 2115.2874 } },
  ["quaternius_suit.fbx"] = { { 1043015, 1972.8224 }, { 3100127, 2003.6179 } },
  ["rocketbox_female09.fbx"] = { { 940178, 1878.6589 }, { 3786736, 1787.4589 } },
  ["rocketbox_male01.fbx"] = { { 1062056, 1855.9201 }, { 3875174, 1982.0929 } },
  ["skull.obj"] = { { 611986, 144.1274 }, { 3928372, 116.7932 } },
  ["smpl_man.obj"] = { { 1000043, 1967.6820 }, { 3506698, 2117.1899 } },
  ["sintel"] = { { 932361, 1790.4243 }, { 3264099, 1782.9751 } },
  ["ict"] = { { 1017702, 62.1699 }, { 3454880, 17.4975 } },
  ["lee"] = { { 1022081, 114.4110 }, { 3752225, 78.2116 } },
  ["makehuman"] = { { 937273, 992.8886 }, { 3239874, 925.8671 } },
  ["mannequin"] = { { 936662, 237.3884 }, { 3164460, 183.1110 } },
}

describe("roots keep their places and ids", function()
  for _, name in ipairs(util.sorted_keys(RELEASED)) do
    it("on " .. name, function()
      local mesh = name:find "%." and people.read(name) or surfaces.head(name)
      local scalps = { { hairline = "round" }, { features = { "beard", "eyebrows" } } }
      for index, expected in ipairs(RELEASED[name]) do
        local hair, ids, places = mesh:scalp(scalps[index]):guides { count = 300, points = 2 }, 0, 0
        for i = 1, 300 do
          local strand = hair:strand(i)
          ids = ids + strand.id
          places = places + (strand.id % 7 + 1) * support.dot(strand.points[1], { 1, 1, 1 })
        end
        assert.equal(expected[1], ids)
        assert.near(expected[2], places, 2e-4)
      end
    end)
  end
end)

for number, file in ipairs(people.files) do
  describe("the head of " .. file, function()
    it("is found without a warning, with and without its parts", function()
      assert.equal("", people.faults(people.read(file)))
      assert.equal("", people.faults(people.read(file, true)))
    end)

    it("is found by its shape alone, however it is proportioned, tilted and meshed", function()
      local mesh, truth = people.read(file, true)
      local has_profile = file:find "rocketbox"
        or file:find "smpl"
        or file:find "suit"
        or file:find "dress"
      for seed = 100 * number + 1, 100 * number + (tonumber(os.getenv "TOUSLE_VARIANTS") or 2) do
        local varied, moved = people.vary(mesh, truth, seed, has_profile)
        assert.equal("", people.faults(varied, moved), moved.note)
      end
    end)

    it("is upright and facing forward as proposed, in a person's size", function()
      local _, truth, path = people.read(file)
      local head
      local warnings = support.warnings(function()
        head = tousle.mesh(path, { unit = "auto" }):scalp({ hairline = "round" }):landmarks()
      end)
      assert.equal("", warnings)
      support.assert_close(truth.tilt, head.tilt, 10)
      assert.near(1, head.radius / truth.cranium_radius, 0.2)
    end)
  end)
end

describe("a head of no name or skeleton", function()
  for _, file in ipairs { "quaternius_suit.fbx", "m2m_mannequin_female.glb" } do
    it("is found under whatever it wears: " .. file, function()
      local mesh, truth = people.read(file)
      local parts = surfaces.parts(mesh)
      for _, name in ipairs(util.sorted_keys(people.DRESS)) do
        assert.equal("", people.faults(people.dress(parts, truth, name), truth), name)
      end
    end)
  end
end)

local function ball(radius, centre, squash)
  return surfaces.mapped(support.sphere_parts(radius, 16), function(x, y, z)
    return { x + centre[1], y * (squash or 1) + centre[2], z + centre[3] }
  end)
end

-- One mesh from named pieces, by way of a file.
local function joined(pieces, options)
  local lines, count = {}, 0
  for _, name in ipairs(util.sorted_keys(pieces)) do
    lines[#lines + 1] = "o " .. name
    for _, p in ipairs(pieces[name].points) do
      lines[#lines + 1] = ("v %.7g %.7g %.7g"):format(p[1], p[2], p[3])
    end
    for _, face in ipairs(pieces[name].faces) do
      lines[#lines + 1] = "f "
        .. table.concat(
          util.map(face, function(index)
            return ("%d"):format(index + count)
          end),
          " "
        )
    end
    count = count + #pieces[name].points
  end
  local path = support.folder() .. "/figure.obj"
  support.write(path, table.concat(lines, "\n") .. "\n")
  return tousle.mesh(path, options), path
end

describe("the mannequin's head", function()
  local bust, right
  local FLOOR = {
    points = { { -2, -0.21, -2 }, { -2, -0.21, 2 }, { 2, -0.21, 2 }, { 2, -0.21, -2 } },
    faces = { { 1, 2, 3, 4 } },
  }

  setup(function()
    bust = surfaces.parts(tousle.mannequin())
    right = tousle.mannequin():scalp { hairline = "round" }
  end)

  local function assert_found(mesh, options)
    local scalp = mesh:scalp(util.merge({ hairline = "round" }, options))
    assert.equal(
      "",
      support.warnings(function()
        support.assert_close(right:landmarks().center, scalp:landmarks().center, 0.002)
        assert.near(1, scalp:stats().area / right:stats().area, 0.02)
      end)
    )
    return scalp
  end

  it("is found over a floor, under a helmet and a bun, and beside a larger, higher ball", function()
    local mesh = joined {
      a = bust,
      b = FLOOR,
      c = ball(0.125, { 0, 0.2, 0 }),
      d = ball(0.05, { 0, 0.35, -0.03 }),
      e = ball(0.2, { 0.5, 0.4, 0 }),
    }
    local hair =
      assert_found(mesh):guides({ count = 50, length = 0.1 }):drape({ volume = 0.005 }):push_out {}
    assert.is_true(hair:stats().bounds.max[2] < 0.31, "the hair is outside the helmet")
    assert.equal(#bust.faces + #ball(1, { 0, 0, 0 }).faces, mesh:bare({}):stats().faces)
  end)

  it("is found apart from its trunk", function()
    local parted = { head = { points = bust.points, faces = {} } }
    parted.trunk = surfaces.mapped({ points = bust.points, faces = {} }, function(x, y, z)
      return { x, y - 0.001, z }
    end)
    for _, face in ipairs(bust.faces) do
      table.insert((bust.points[face[1]][2] > 0.05 and parted.head or parted.trunk).faces, face)
    end
    assert_found(joined { a = parted.head, b = parted.trunk }, {})
  end)

  it("is the one of two that `landmarks.center` points at", function()
    local other = surfaces.mapped(bust, function(x, y, z)
      return { 1.2 * x + 0.6, 1.2 * y + 0.3, 1.2 * z }
    end)
    assert_found(
      joined { a = bust, b = other },
      { landmarks = { center = right:landmarks().center } }
    )
  end)

  it("is doubted beside a second person's", function()
    local other = surfaces.mapped(bust, function(x, y, z)
      return { x + 0.6, y, z }
    end)
    assert.matches(
      "something else is as like one",
      support.warnings(function()
        joined({ a = bust, b = other }):scalp({ hairline = "round" }):evaluate()
      end)
    )
  end)

  it("is found when it looks over its shoulder", function()
    local centre = right:landmarks().center
    for _, degrees in ipairs { 55, -65, 130 } do
      local cos, sin = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
      local function turn(x, y, z)
        return { x * cos + z * sin, y, z * cos - x * sin }
      end
      support.warnings(function()
        local brows = tousle.mesh(surfaces.mapped(bust, turn)):scalp { features = "eyebrows" }
        local hair, middle = brows:guides { count = 50, points = 2 }, { 0, 0, 0 }
        for i = 1, 50 do
          for axis = 1, 3 do
            middle[axis] = middle[axis] + hair:strand(i).points[1][axis] / 50
          end
        end
        support.assert_close(turn(0, centre[2], centre[3] + 0.085), middle, 0.02)
      end)
    end
  end)

  it("is found sunk in a broad, round chest", function()
    assert_found(joined { a = bust, b = ball(0.2, { 0, -0.14, 0 }) }, {})
  end)

  it("is found facing along X, with the `facing` that mends that", function()
    local turned = surfaces.mapped(bust, function(x, y, z)
      return { z, y, -x }
    end)
    local scalp = joined({ a = turned }):scalp { hairline = "round" }
    assert.matches(
      'facing = "x"',
      support.warnings(function()
        assert.near(1, scalp:stats().area / right:stats().area, 0.02)
      end)
    )
  end)

  it("gives the unit, axes and parts that `info` proposes and `auto` takes", function()
    local function filed(parts)
      return surfaces.mapped(parts, function(x, y, z)
        return { 100 * z, 100 * x, 100 * y }
      end)
    end
    local pieces =
      { Body = filed(bust), Plane = filed(FLOOR), Top = filed(ball(0.11, { 0, 0.27, 0 }, 0.5)) }
    local mesh, path = joined(pieces, { unit = "auto" })
    assert_found(mesh)
    assert.equal(#bust.faces, mesh:stats().faces)
    local _, output = support.tousle("info", path)
    assert.matches('{ unit = "cm", up = "z", facing = "x", parts = { "Body" } }', output, 1, true)
  end)
end)

describe("a head that is not plainly one", function()
  local function warning(mesh, options)
    return support.warnings(function()
      mesh:scalp(util.merge({ hairline = "round" }, options)):evaluate()
    end)
  end

  it("gets a warning, unless it is described", function()
    assert.matches("found no face", warning(support.sphere(0.1, 16)))
    assert.equal("", warning(support.sphere(0.1, 16), { landmarks = { bridge = -0.2 } }))
    assert.matches("nothing shaped like a head", warning(support.plane(0.2)))
  end)

  it("gets one on animals, and on a person who is lying down", function()
    for _, file in ipairs { "heads/spot.obj", "characters/Fox.glb" } do
      assert.matches(
        "landmarks",
        warning(tousle.mesh(support.data(file), { unit = "auto" }), { name = file })
      )
    end
    local beast = tousle.mesh(support.data "meshes/Wuson.ply", { unit = "auto" })
    assert.near(1.515, beast:stats().bounds.max[2], 0.01, "it is left on its feet")
    assert.matches(
      "nothing shaped like a head",
      support.warnings(function()
        beast:scalp({ hairline = "round" }):evaluate()
      end)
    )
    local lying = tousle.mesh(support.data "people/smpl_man.obj", { up = "z" })
    assert.matches("'up'", select(2, pcall(warning, lying)))
  end)
end)

describe("names", function()
  local clues = require "tousle.groom.head_clues"

  it("tell a head from its hair in other languages", function()
    for _, name in ipairs { "Kopf", "Tête.001", "cabeza_low", "顔", "Голова" } do
      assert.equal(clues.HEAD, clues.of_part(name), name)
    end
    for _, name in ipairs { "Haare", "cheveux", "前髪", "头发", "머리카락" } do
      assert.equal(clues.COVER, clues.of_part(name), name)
    end
  end)

  it("give the head joint of a rig that is named in no usual way", function()
    for _, name in ipairs { "Head_M", "head.x", "mHead", "頭" } do
      local numbers = clues.of_joints { joints = { "Root", name, name .. "_End", "Face" } }
      assert.same({ 0, 0, 1, 0, 0, 0, 0, 0 }, numbers)
    end
  end)
end)

describe("an upright head", function()
  it("is found upright with a taller cranium, a longer face or a shorter skull", function()
    local parts = surfaces.parts(surfaces.head "ict")
    for _, shape in ipairs { { 0.03, 1, 1 }, { 0, 1.3, 1 }, { 0, 0.85, 1 }, { 0, 1, 0.8 } } do
      local mesh = tousle.mesh(surfaces.mapped(parts, function(x, y, z)
        local raised = shape[1] * math.max(0, math.min(1, (y + 0.02) / 0.12))
        return { x, y * shape[2] + raised, z * shape[3] }
      end))
      assert.near(0, mesh:scalp({ hairline = "round" }):landmarks().tilt[1], 8)
    end
  end)
end)
