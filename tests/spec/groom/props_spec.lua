-- Where hair meets meshes: instances on strands, guides from modelled hair, and hats.

local json = require "dkjson"
local support = require "support"
local tousle = require "tousle"

local field, distance = tousle.field, support.distance
local ORIGIN = { 0, 0, 0 }

local function middle(mesh)
  local box = mesh:stats().bounds
  return {
    (box.min[1] + box.max[1]) / 2,
    (box.min[2] + box.max[2]) / 2,
    (box.min[3] + box.max[3]) / 2,
  }
end

describe("lathe", function()
  it("turns a profile into a surface of the right area, facing outward", function()
    local can = tousle.lathe {
      profile = { { 0, 1 }, { 1, 1 }, { 1, 0 }, { 0, 0 } },
      sides = 200,
      scale = { 0.1, 0.1, 0.1 },
    }
    assert.near(4 * math.pi * 0.01, can:stats().area, 1e-4)
    local bounds = can:scalp({}):guides({ count = 200, length = 0.1 }):stats().bounds
    assert.near(0.2, bounds.max[2], 0.02)
  end)
end)

describe("instances", function()
  local bead = tousle.lathe { scale = { 0.002, 0.004, 0.002 } }
  local elbow = tousle.hair { { { 0, 0, 0 }, { 0, 0.1, 0 }, { 0.1, 0.1, 0 }, { 0.2, 0.1, 0 } } }

  it("stand at their distance from the root, with Y along the strand", function()
    local one = elbow:instances { model = bead, at = field.length() - 0.02, scale = 2 }
    support.assert_close({ 0.18, 0.1, 0 }, middle(one), 1e-5)
    assert.near(0.188, one:stats().bounds.max[1], 1e-5)
    local three = elbow:instances { model = bead, at = 0.01, count = 3, spacing = 0.015 }
    assert.equal(3 * bead:stats().faces, three:stats().faces)
    assert.near(0.044, three:stats().bounds.max[2], 1e-5)
  end)

  it("bend along the strand", function()
    local rod = tousle.lathe { profile = { { 0.001, 0.3 }, { 0.001, 0.1 }, { 0.001, 0 } } }
    assert.near(0.3, elbow:instances({ model = rod }):stats().bounds.max[2], 1e-4)
    assert.near(0.2, elbow:instances({ model = rod, bend = true }):stats().bounds.max[1], 1e-4)
  end)

  local head = tousle.mannequin()
  local groom = tousle.styles.ponytail(head, { count = 3000 })

  it("ring a bunch, and move with it on the same faces", function()
    assert.near(0, middle(groom.props)[1], 0.002)
    local turning = head:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 90, 0 } } }
    local worn, rest = groom.guides:attach(turning):wear(groom.props), middle(groom.props)
    support.assert_close({ rest[3], rest[2], -rest[1] }, middle(worn:at(1)), 1e-3)
    local path = support.folder() .. "/tie.abc"
    worn:save(path, { frames = { 0, 24 }, fps = 24 })
    support.assert_close(middle(worn:at(1)), middle(tousle.mesh(path):play({}):at(1)), 1e-4)
  end)

  it("reach a strand delivery, and a game's on the cards' own bones", function()
    local out, names = support.folder(), {}
    for _, recipe in ipairs {
      "alembic",
      { cards = { levels = { 3000 }, atlas = 128, bones = 12, most_bare = 1, most_cap_only = 1 } },
    } do
      for _, file in ipairs((tousle.export(groom, { recipe = recipe, out = out }))) do
        names[file.path:match "[^/]+$"] = true
      end
    end
    assert(names["props.abc"] and names["props.glb"])
    local tie = tousle.mesh(out .. "/props.glb")
    support.assert_close(middle(groom.props), middle(tie), 1e-4)
    assert.equal(groom.props:stats().triangles, tie:stats().triangles)
    local function joints(name)
      return #json.decode(support.read(out .. name):sub(21)).skins[1].joints
    end
    assert.equal(joints "/hair.glb", joints "/props.glb")
  end)

  it("ride the baked guides into each delivery of a shot", function()
    local shots = require "support.shots"
    local script, folder = shots.script [[
      local beads = guides:instances {
        model = tousle.lathe { scale = { 0.004, 0.004, 0.004 } },
        at = tousle.field.length(),
        mask = tousle.field.plane { point = { -0.05, 0, 0 }, normal = { -1, 0, 0 } }:above(0),
      }
      return tousle.sequence {
        rigs = { Hair = { guides = guides, props = beads } }, size = { 32, 32 },
        shots = { { name = "a", frames = { 1, 4 }, body = body(1) } },
        deliver = { {}, { recipe = "alembic" }, { recipe = "usd" } },
      }
    ]]
    shots.bake(script, folder .. "/out")
    local out, seconds = folder .. "/out/shots/a/", 4 / 24
    local tip = table.remove(tousle.hair(out .. "Hair.guides.tousle"):at(seconds):strand(1).points)
    assert(distance(tip, { -0.065, 0.12, 0.05 }) > 0.01)
    for _, name in ipairs { "Hair.props.tousle", "alembic/Hair.props.abc", "usd/Hair.props.usda" } do
      support.assert_close(tip, middle(tousle.mesh(out .. name):at(seconds)), 5e-4)
    end
  end)

  it("refuse to make too many, or none", function()
    support.assert_fails(function()
      return groom.hair:instances({ model = bead, count = 1000 }):evaluate()
    end, "choose fewer")
    support.assert_fails(function()
      return elbow:instances({ model = bead, mask = 0 }):evaluate()
    end, "no strands")
  end)
end)

describe("trace", function()
  local ball = support.sphere(0.1, 24)
  local scalp = ball:scalp { mask = field.plane():above(0.03) }

  -- A card of 3 by 6 vertices, which leaves the top of the ball sideways. Rows are listed tip first.
  local function card(triangles)
    local points, faces, uvs = {}, {}, {}
    for row = 5, 0, -1 do
      for column = -1, 1 do
        local at = #points + 1
        points[at], uvs[at] = { 0.04 * row, 0.1, 0.01 * column }, { column, row / 5 }
        if row < 5 and column > -1 and triangles then
          faces[#faces + 1] = { at, at - 1, at - 4 }
          faces[#faces + 1] = { at, at - 4, at - 3 }
        elseif row < 5 and column > -1 then
          faces[#faces + 1] = { at, at - 1, at - 4, at - 3 }
        end
      end
    end
    return tousle.mesh { points = points, faces = faces, uvs = uvs }
  end

  it("follows a card's columns from the scalp, in quads or triangles", function()
    for _, triangles in ipairs { false, true } do
      local guides = card(triangles):trace(scalp, { snap = false })
      assert.equal(3, guides:count())
      for index = 1, 3 do
        local points = guides:strand(index).points
        support.assert_close({ 0.2, 0.1, points[1][3] }, points[#points], 1e-6)
        assert.near(0, points[1][1], 1e-6)
      end
    end
  end)

  it("starts from an end of the UVs when told to", function()
    support.warnings(function()
      local guides = card():trace(scalp, { roots = "uv_top", snap = false })
      assert.near(0.2, guides:strand(1).points[1][1], 1e-6)
    end)
  end)

  it("runs along tubes, open or closed", function()
    for _, profile in ipairs {
      { { 0.01, 0.3 }, { 0.02, 0.2 }, { 0.01, 0.1 } },
      { { 0, 0.3 }, { 0.02, 0.2 }, { 0.01, 0.1 } },
      { { 0, 0.3 }, { 0.02, 0.2 }, { 0.02, 0.15 }, { 0, 0.1 } },
    } do
      local guides = tousle.lathe({ profile = profile, sides = 8 }):trace(scalp)
      assert.equal(8, guides:count())
      local points = guides:strand(3).points
      assert.near(0.1, distance(points[1], ORIGIN), 1e-3)
      assert.near(0.3, points[#points][2], 1e-5)
    end
  end)

  it("finds the roots of cards that were made from hair", function()
    local head = tousle.mannequin():scalp { hairline = "round" }
    local path = support.folder() .. "/cards.obj"
    local cards =
      tousle.styles.bob(head, { count = 2000 }).hair:cards { triangles = 2000, cap = false }
    cards:save(path)
    local guides, falling = tousle.mesh(path):trace(head, { snap = false }), 0
    for index = 1, guides:count() do
      local points = guides:strand(index).points
      falling = falling + (points[#points][2] < points[1][2] and 1 or 0)
    end
    assert(guides:count() > 100 and falling > 0.95 * guides:count())
  end)
end)

describe("tuck", function()
  local ball = support.sphere(0.1, 32)
  local hair = ball
    :scalp({ mask = field.plane():above(0.02) })
    :guides({ count = 150, length = 0.4, points = 40 })
    :comb({})
    :drape { volume = 0.03 }
  local tucked = hair:tuck { under = support.sphere(0.11, 32, true), margin = 0.002 }

  it("keeps hair between the skin and the hat, and leaves what hangs below", function()
    local pressed = 0
    for index = 1, hair:count() do
      local was = hair:strand(index).points
      for k, point in ipairs(tucked:strand(index).points) do
        local reach = distance(point, ORIGIN)
        if point[2] > 0.004 then assert(reach > 0.099 and reach < 0.109, reach) end
        if was[k][2] < -0.2 then assert.same(was[k], point) end
        pressed = pressed + (distance(was[k], point) > 0.01 and 1 or 0)
      end
    end
    assert(pressed > 100)
  end)

  it("warns of a hat that is not on the head", function()
    local far = support.sphere(0.11, 8):move { translate = { 0, 5, 0 } }
    local told = support.warnings(function()
      hair:tuck({ under = far }):evaluate()
    end)
    assert.matches("nowhere near", told)
  end)
end)

describe("the styling examples", function()
  for _, name in ipairs { "balayage", "cap", "hairpiece" } do
    it(name .. " draws, in at most 30 lines", function()
      local path, picture = ("examples/%s.lua"):format(name), support.folder() .. "/hair.png"
      assert(select(2, support.read(path):gsub("\n", "")) <= 30)
      local status, _, complaint =
        support.tousle("render", path, picture, "count=300", "--size", "32")
      assert(status == 0 and complaint == "", complaint)
    end)
  end
end)
