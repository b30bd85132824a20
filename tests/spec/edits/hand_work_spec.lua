local game = require "support.game"
local support = require "support"
local tousle = require "tousle"

describe("hand work", function()
  it("picks the faces that a stroke sweeps, mirrors it, and takes some back", function()
    local points, faces = {}, {}
    for index = 0, 120 do -- ten squares of a metre each way
      points[index + 1] = { index % 11 - 5, 0, -math.floor(index / 11) }
      faces[#faces + 1] = index % 11 < 10
          and index < 110
          and { index + 1, index + 2, index + 13, index + 12 }
        or nil
    end
    local floor = tousle.mesh { points = points, faces = faces }
    local function area(mesh)
      return mesh:part("a"):stats().area
    end
    local row = { path = { { 1.5, 0, -2.5 }, { 3.5, 0, -2.5 } }, radius = 0.4, mirror = true }
    local picked = floor:pick { as = "a", strokes = row }
    assert.near(6, area(picked), 1e-6)
    assert.near(-4, picked:part("a"):stats().bounds.min[1], 1e-6)
    local corner = { path = { { 1.1, 0, -2.1 } }, remove = true }
    assert.near(
      5,
      area(picked:pick { as = "b", strokes = row }:pick { as = "a", strokes = corner }),
      1e-6
    )
  end)

  it("leaves a picked or stored mesh its clips", function()
    local head = tousle.mannequin()
    local picked = head:pick { strokes = { path = { { 0, 0.29, 0 } }, radius = 0.05 } }
    assert.same(
      head:play("shake"):at(0.3):stats().bounds,
      picked:play("shake"):at(0.3):stats().bounds
    )
  end)

  it("combs hair over the skin, and not into it", function()
    local guides =
      support.sphere(0.1, 48):scalp({}):guides { count = 80, points = 12, length = 0.1 }
    local stroke = { path = { { 0, 0.17, 0 }, { 0.04, 0.04, 0 } }, radius = 0.08 }
    local combed = guides:brush { strokes = stroke }
    assert.is_true(guides:diff(combed).max > 0.05)
    for index = 1, 80 do
      local points = combed:strand(index).points
      assert.near(0.1, support.length(points), 1e-5)
      for _, point in ipairs(points) do
        assert.is_true(support.distance(point, { 0, 0, 0 }) > 0.0985)
      end
    end
  end)

  it(
    "grows the same hair from brushed guides, whose weights are kept, as from any others",
    function()
      local guides = support
        .sphere(0.1, 16)
        :scalp({})
        :guides({ count = 60, points = 6 })
        :comb { parting = "left" }
      for reach = 1, 2 do
        local brushed =
          guides:brush { { path = { { 0, 0.12, 0 }, { 0.04 * reach, 0.12, 0 } }, radius = 0.1 } }
        for _, options in ipairs { { count = 300 }, { count = 300, neighbours = 2 }, { count = 200 } } do
          assert.equal(brushed:select({}):grow(options):hash(), brushed:grow(options):hash())
        end
      end
    end
  )

  it("cuts through all the hair behind a stroke", function()
    local hair =
      tousle.hair { { { 0, 0, 0 }, { 0, -0.2, 0 } }, { { 0, 0, -1 }, { 0, -0.2, -1.15 } } }
    local stroke = { tool = "cut", path = { { -0.1, -0.11, 0 }, { 0.1, -0.11, 0 } }, radius = 0.01 }
    assert.near(0.25, hair:brush({ stroke }):stats().length.max, 1e-6)
    stroke.through = { 0, 0, 2 }
    local lengths = hair:brush({ stroke }):stats().length
    assert.near(0.1, lengths.min, 1e-4)
    assert.near(0.125, lengths.max, 1e-4)
  end)

  it("drags a card's row or vertex, at rest or as the card has turned", function()
    local cards = game.cards { triangles = 1000 }
    local index = cards:count()
    local old = cards:card(index).rows
    local at, offset = old[#old][1].position, { 0, 0, 0.02 }
    local function shifts(made, from)
      local before, after = from:card(index).rows[#old], made:card(index).rows[#old]
      local found = {}
      for side, column in ipairs { 1, #before } do
        local a, b = before[column].position, after[column].position
        found[side] = { b[1] - a[1], b[2] - a[2], b[3] - a[3] }
      end
      return found
    end
    local row = shifts(cards:edit { points = { at = at, offset = offset } }, cards)
    support.assert_close(offset, row[1], 1e-6)
    support.assert_close(offset, row[2], 1e-6)
    local alone = shifts(cards:edit { points = { at = at, offset = offset, alone = true } }, cards)
    support.assert_close({ 0, 0, 0 }, alone[2], 0)
    local turned = cards:attach(cards._node.body.value:move { rotate = { 0, 90, 0 } })
    local posed = shifts(turned:edit { points = { at = at, offset = offset } }, turned)
    support.assert_close({ 0.02, 0, 0 }, posed[1], 1e-5)
  end)
end)
