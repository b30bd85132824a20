local desk = dofile("tests/viewer/desk.lua")
local support = require "support"

local driver, drag, gesture, plus = desk.driver, desk.drag, desk.gesture, desk.plus

local ORIGIN, SPOT = { 0, 0, 0 }, { 0, 0.0707, 0.0707 }

describe("the salon, with real gestures:", function()
  teardown(desk.close)

  local function total(hair)
    return hair:stats().length.total
  end

  local function top_guide()
    return desk.furthest(desk.scene().guides, 2)
  end

  it("the brush combs, relaxes, recombs, pushes, pulls, scales and follows a curve", function()
    local viewer = desk.open [[
      local line = {}
      for k = 1, 8 do line[k] = { 0, 0.1 + (k - 1) / 70, 0 } end
      guides = tousle.hair({ line }):bind(head:scalp {})
      return { head = head, guides = guides, hair = guides:grow { count = 200, points = 8 } }]]
    local top = top_guide()
    local function brush(mode, ...)
      viewer:click("Brush " .. mode)
      local before, after = gesture(drag { ... })
      local scales = mode == "grow" or mode == "shrink"
      assert.equal(scales, math.abs(total(before.guides) - total(after.guides)) > 1e-4)
      return after.guides:strand(top.index).points
    end
    local function bend(points)
      local sum = 0
      for k = 2, #points - 1 do
        local shortcut = support.distance(points[k - 1], points[k + 1])
        sum = sum + support.length { points[k - 1], points[k], points[k + 1] } - shortcut
      end
      return sum
    end
    viewer:click("Brush")
    local combed = brush("comb", top.points[6], plus(top.points[6], 0.04, 0))
    assert.is_true(combed[6][1] > top.points[6][1] + 0.01)
    local relaxed = brush("relax", combed[4], combed[6])
    assert.is_true(bend(relaxed) < bend(combed))
    local again = brush("recomb", relaxed[3], relaxed[5], relaxed[8])
    assert.is_true(
      support.distance(again[8], top.tip) < 0.5 * support.distance(relaxed[8], top.tip)
    )
    local laid = brush("curve", again[4], plus(again[4], -0.03, 0), plus(again[4], -0.06, 0))
    assert.is_true(laid[8][1] < again[8][1] - 0.02)
    local pushed = brush("push", laid[8])
    assert.is_true(support.distance(pushed[8], ORIGIN) < support.distance(laid[8], ORIGIN) - 0.002)
    local pulled = brush("pull", pushed[8])
    assert.is_true(
      support.distance(pulled[8], ORIGIN) > support.distance(pushed[8], ORIGIN) + 0.002
    )
    local grown = brush("grow", pulled[8])
    assert.near(0.12, support.length(grown), 0.005)
    assert.near(0.096, support.length(brush("shrink", grown[8])), 0.01)
  end)

  it("with Live off the dense hair waits until it is asked for", function()
    local viewer = desk.open()
    viewer:click("Brush")
    viewer:click("Live")
    local top = top_guide()
    drag({ top.points[6], plus(top.points[6], 0.04, 0) })()
    assert.same(
      { 60, false },
      viewer:ask("{ session.items[2].total, session.costs['mesh/grow'].fresh }")
    )
    viewer:click("Update hair")
    assert.is_true(viewer:ask("session.costs['mesh/grow'].fresh"))
    gesture(drag { top.points[4], plus(top.points[4], -0.04, 0) })
  end)

  it("a point is dragged, and guides are selected, brushed alone, deleted and placed", function()
    local viewer = desk.open()
    viewer:click("Point")
    local top = top_guide()
    local to = plus(top.tip, 0.03, -0.02)
    local before, after = gesture(drag { top.tip, to })
    assert.equal(1, #before.guides:diff(after.guides).changed)
    support.assert_close(to, after.guides:strand(top.index).points[8], 0.004)

    viewer:click("Select")
    top = top_guide()
    drag({ top.tip })()
    viewer:click("Brush")
    before, after = gesture(drag { top.points[2], plus(top.points[2], 0.06, 0) })
    assert.equal(1, #before.guides:diff(after.guides).changed)
    before, after = gesture(function()
      viewer:key("Delete")
    end)
    assert.same({ top.id }, before.guides:diff(after.guides).removed)

    viewer:click("Place")
    after = select(2, gesture(drag { SPOT }))
    support.assert_close(SPOT, after.guides:strand(60).points[1], 0.003)
    assert.near(0.1, support.length(after.guides:strand(60).points), 0.01)
    top = top_guide()
    before, after = gesture(drag({ top.tip }, "ctrl"))
    assert.same({ top.id }, before.guides:diff(after.guides).removed)
  end)

  it("paint bares the scalp, and masks a node", function()
    local viewer =
      desk.open("return { head = head, plain = hair, hair = hair:length { scale = 2 } }")
    viewer:click("Paint")
    local function near(hair, spot)
      local found = {}
      for index = 1, hair:count() do
        local points = hair:strand(index).points
        found[#found + 1] = support.distance(spot, points[1]) < 0.014 and points or nil
      end
      return found
    end
    local before, after = gesture(drag { plus(SPOT, -0.02, 0), SPOT, plus(SPOT, 0.02, 0) })
    assert.is_true(#near(before.hair, SPOT) > 1)
    assert.same({ 0, 600 }, { #near(after.hair, SPOT), after.hair:count() })

    desk.select("mesh/length")
    viewer:click("Mirror")
    after = select(2, gesture(drag { { 0.06, 0.03, 0.0742 } }))
    for _, x in ipairs { 0.06, -0.06 } do
      assert.near(0.1, support.length(near(after.hair, { x, 0.03, 0.0742 })[1]), 0.01)
    end
    assert.near(0.2, after.hair:stats().length.max, 0.02)
  end)

  it("faces are picked under a name that the script grows hair on", function()
    local bald = 'local tousle = require "tousle"\nlocal head = tousle.mesh "head.obj"\n'
    local viewer = desk.open("return { head = head }", bald)
    viewer:click("Faces")
    viewer:click("Faces name")
    viewer:key("ctrl+a")
    viewer:type("fringe")
    viewer:key("Return")
    local left, right = { -0.04, 0.065, 0.065 }, { 0.04, 0.065, 0.065 }
    gesture(drag { left, SPOT, right }, "head")
    driver.save(
      desk.path,
      bald
        .. 'return { head = head, hair = head:scalp { faces = "fringe" }:guides { count = 200 } }'
    )
    viewer:settle()
    local function roots(hair)
      local sides = { [true] = 0, [false] = 0 }
      for index = 1, hair:count() do
        local root = hair:strand(index).points[1]
        assert.is_true(support.distance(root, { root[1], 0.068, 0.068 }) < 0.06)
        sides[root[1] > 0.03] = sides[root[1] > 0.03] + 1
      end
      return sides[true]
    end
    local before, after =
      gesture(drag({ { 0.04, 0.04, 0.0825 }, right, { 0.05, 0.08, 0.033 } }, "ctrl"))
    assert.is_true(roots(before.hair) > 30 and roots(after.hair) < roots(before.hair) / 3)
    local faces = viewer:ask("app.state.faces.count")
    gesture(drag({ { 0.01, 0.012, 0.0988 } }, "shift"))
    assert.equal(faces + 1, viewer:ask("app.state.faces.count"))
  end)

  it("card points are dragged, and layers hidden, isolated and moved between tiers", function()
    local viewer = desk.open [[
      local look = { atlas = tousle.atlas { size = 256 }, cap = false, divisions = 4, fold = 0 }
      local function layer(kind, count)
        look.kind, look.count = kind, count
        return hair:cards(look)
      end
      return { head = head, cards = layer("base", 20):merge { layer("over", 10) } }]]
    local function drawn()
      return viewer:ask("session.items[1].info.layers")
    end
    local layers = drawn()
    viewer:click("base eye")
    assert.same({ over = layers.over }, drawn())
    viewer:click("over eye")
    assert.same({}, drawn())
    viewer:click("base Solo")
    assert.same({ base = layers.base }, drawn())

    local cards, best = desk.scene().cards, nil
    for index = 1, cards:count() do
      local card = cards:card(index)
      for column, vertex in ipairs(card.layer == "base" and not card.cap and card.rows[5] or {}) do
        if not best or vertex.position[2] > best.at[2] then
          best = { at = vertex.position, index = index, column = column }
        end
      end
    end
    viewer:click("Card")
    local to = plus(best.at, 0.03, -0.01)
    local before, after = gesture(drag { best.at, to }, "cards")
    local rows, old = after.cards:card(best.index).rows, before.cards:card(best.index).rows
    support.assert_close(to, rows[5][best.column].position, 0.002)
    assert.same(old[1], rows[1])
    assert.near(
      support.distance(old[5][1].position, old[5][2].position),
      support.distance(rows[5][1].position, rows[5][2].position),
      1e-6
    )

    before, after = gesture(function()
      viewer:click("over tier")
      viewer:click("over 3")
    end, "cards")
    assert.equal(layers.over, before.cards:stats().tiers[2] - after.cards:stats().tiers[2])
    viewer:click("over name")
    assert.equal("over", viewer:ask("app:selection().given.kind"))
  end)

  it("a mirrored cut survives a kill and other counts, and is kept when its node goes", function()
    local viewer = desk.open()
    viewer:click("Brush")
    viewer:click("Brush cut")
    viewer:click("Mirror")
    viewer:click("through")
    local before, after = gesture(drag { { 0.16, 0.02, 0 }, { 0.14, 0.08, 0 } })
    local function sides_cut(guides)
      local sides = {}
      for index = 1, guides:count() do
        local points = guides:strand(index).points
        if support.length(points) < 0.095 then sides[points[1][1] > 0] = true end
      end
      return sides
    end
    assert.same({ [true] = true, [false] = true }, sides_cut(after.guides))
    assert.is_true(total(after.guides) < total(before.guides) - 0.02)

    local hash, edits = viewer:hash(), desk.saved()
    desk.close()
    viewer = driver.open(desk.path, "count=900")
    assert.equal(after.guides:hash(), viewer:hash("guides"))
    assert.equal(hash, (driver.headless(desk.path, "hair")))
    driver.save(desk.path, driver.GROOM:gsub("count = 60", "count = 90") .. desk.SCENE)
    assert.same({ [true] = true, [false] = true }, sides_cut(desk.scene().guides))

    driver.save(desk.path, driver.GROOM:gsub("length = 0.1", "%0, name = 'renamed'") .. desk.SCENE)
    viewer:settle()
    assert.equal(after.guides:hash(), viewer:hash("guides"))

    driver.save(
      desk.path,
      'local t = require "tousle"; t.arg "count"; return t.hair { { { 0, 0, 0 }, { 0, 0.1, 0 } } }'
    )
    viewer:settle()
    viewer:place("Discard")
    assert.equal(edits, desk.saved())
    viewer:click("Discard")
    assert.is_nil(io.open(desk.edits))
  end)
end)
