local desk = dofile("tests/viewer/desk.lua")
local support = require "support"

local driver, drag, gesture, plus = desk.driver, desk.drag, desk.gesture, desk.plus

-- A point of the driver's head, from two of its coordinates.
local function skin(x, y)
  return { x, y, math.sqrt(0.01 - x * x - y * y) }
end

local function count(hair, test)
  local found = 0
  for index = 1, hair:count() do
    found = found + (test(hair:strand(index).points) and 1 or 0)
  end
  return found
end

-- The colour of the picture at a point of the world, from 0 to 255.
local function color_at(point)
  desk.viewer:settle(true)
  return desk.viewer:ask(
    ([[(function(renderer, box, x, y)
    local bytes = require("viewer.native").gl.pixels(renderer.developed, renderer.width, renderer.height)
    local at = 3 * (renderer.width * math.floor(box[2] + box[4] - y) + math.floor(x - box[1]))
    return { bytes:byte(at + 1, at + 3) }
  end)(app.renderer, app.orbit.box, app.orbit:project { %f, %f, %f })]]):format(
      point[1],
      point[2],
      point[3]
    )
  )
end

describe("hand work, with real gestures:", function()
  teardown(desk.close)

  it("partings, flow lines, sections and hairlines are drawn", function()
    local viewer =
      desk.open(desk.SCENE, (driver.GROOM:gsub("count = 60,(.-)}", "count = 200,%1}:comb {}", 1)))
    local function leaning(guides, x, sign)
      return count(guides, function(points)
        local root = points[1]
        local near = math.abs(root[1] - x) < 0.012 and root[2] > 0.03 and root[2] < 0.07
        return near and root[3] > 0 and (points[2][1] - root[1]) * sign > 0
      end)
    end
    viewer:click("Draw")
    local before, after = gesture(drag { skin(0.04, 0.02), skin(0.04, 0.05), skin(0.035, 0.085) })
    assert.is_true(leaning(before.guides, 0.022, 1) > 1 and leaning(after.guides, 0.022, -1) > 1)
    assert.equal(0, leaning(after.guides, 0.022, 1))
    assert.is_true(viewer:ask("session.items[#session.items].total") == 200) -- the lines of flow
    gesture(drag { skin(-0.04, 0.02), skin(-0.04, 0.05), skin(-0.035, 0.085) })
    assert.equal(1, select(2, desk.saved():gsub('"parting"', "")))

    viewer:click("Draw flow")
    after = select(2, gesture(drag { skin(0.05, 0.05), skin(0.02, 0.05), skin(-0.01, 0.05) }))
    assert.equal(0, leaning(after.guides, 0.022, 1))

    viewer:click("section")
    after = select(2, gesture(drag { skin(-0.07, 0.04), skin(0, 0.04), skin(0.07, 0.04) }))
    assert.are_not.same(color_at(skin(0.02, 0.03)), color_at(skin(0.02, 0.05)))
    local regions = {}
    for index = 1, 200 do
      regions[after.guides:strand(index).attributes.region] = true
    end
    assert.equal(4, #require("tousle.util").sorted_keys(regions))

    viewer:click("hairline")
    before, after = gesture(drag { skin(-0.04, 0.05), skin(0, 0.05), skin(0.04, 0.05) })
    local function is_low(points)
      return points[1][3] > 0 and math.abs(points[1][1]) < 0.03 and points[1][2] < 0.042
    end
    assert.same({ true, 0 }, { count(before.hair, is_low) > 10, count(after.hair, is_low) })

    viewer:click("parting")
    for x = -0.02, 0.035, 0.017 do -- the last would be one too many
      drag({ skin(x, 0.02), skin(x, 0.05), skin(x, 0.08) }, "shift")()
    end
    assert.equal(4, select(2, desk.saved():gsub('"parting"', "")))
    assert.matches("up to 4 partings", viewer:ask("app.message"))
  end)

  it("paint shows on the skin, thickens hair, and grows it where there was none", function()
    local top = "scalp { mask = tousle.field.plane():above(0.05) }"
    local viewer = desk.open(desk.SCENE, (driver.GROOM:gsub("scalp {}", top)))
    local function near(hair, spot)
      return count(hair, function(points)
        return support.distance(points[1], spot) < 0.014
      end)
    end
    viewer:click("Paint")
    local spot, low = skin(-0.03, 0.07), skin(0.03, 0.02)
    local plain = color_at(spot)
    assert.is_true(plain[2] > plain[1] and plain[2] > plain[3])
    viewer:click("times", 0.99)
    local before, after = gesture(drag { spot })
    assert.is_true(near(after.hair, spot) > 1.8 * near(before.hair, spot))
    local painted = color_at(spot)
    assert.is_true(painted[1] > plain[1] + 40)

    viewer:click("Paint add")
    before, after = gesture(drag { low })
    assert.same({ 0, true }, { near(before.hair, low), near(after.hair, low) > 4 })
    viewer:click("shave")
    assert.equal(0, near(select(2, gesture(drag { spot })).hair, spot))
  end)

  it("dense hair is clumped, frizzed and smoothed; strokes are muted and deleted", function()
    local viewer = desk.open()
    local hashes = { viewer:hash() }
    viewer:click("Brush")
    for index, mode in ipairs { "clump", "frizz", "smooth" } do
      viewer:click("Brush " .. mode)
      local before, after = gesture(drag { { 0.1, 0.12, 0 }, { 0.13, 0.08, 0 } })
      assert.equal(before.guides:hash(), after.guides:hash())
      for _, change in ipairs(before.hair:diff(after.hair).changed) do
        assert.is_true(after.hair:select({ ids = change.id }):strand(1).points[1][1] > 0)
      end
      hashes[index + 1] = viewer:hash()
    end
    gesture(desk.click("3 mute"))
    assert.equal(hashes[3], viewer:hash())
    gesture(desk.click("2 delete"))
    assert.equal(hashes[2], viewer:hash())

    desk.close()
    viewer = driver.open(desk.path, "--size", "1000x720", "--node", "+brush")
    viewer:ask [[(function(ui, text)
      function ui.text(shown, ...) app:memory("texts")[shown] = true; return text(shown, ...) end
    end)(require("viewer.native").ui, require("viewer.native").ui.text)]]
    viewer:settle()
    assert.is_true(viewer:ask("app.state.texts['1 listed']")) -- the inspector's row of strokes
    viewer:key("ctrl+z")
    assert.equal(hashes[3], viewer:hash())
    viewer:key("ctrl+z")
    assert.equal(hashes[4], viewer:hash())
    driver.kill_all()
  end)

  it("edits that have lost their node, or their option, are attached again", function()
    local text = "return { head = head, hair = hair:%s }"
    local viewer = desk.open(text:format("smooth { mask = 0 }"))
    viewer:click("Brush")
    viewer:click("Brush frizz")
    gesture(drag { { 0.1, 0.12, 0 }, { 0.13, 0.08, 0 } })
    local frizzed = desk.scene().hair
    viewer:ask("session.edits:tune(session.replay.by_address['mesh/width'], 'root', 'set', 1e-3)")
    viewer:settle()
    driver.save(
      desk.path,
      driver.GROOM:gsub("5e%-4", "6e-4") .. text:format("straighten { mask = 0 }")
    )
    viewer:settle()
    local _, after = gesture(function()
      viewer:click("attach")
      viewer:click("now mesh/straighten")
    end)
    assert.is_true(frizzed:diff(after.hair).max < 1e-5)
    after = select(2, gesture(desk.click("Use mine")))
    assert.near(1e-3, after.hair:strand(1).widths[1], 1e-9)
    assert.is_nil(viewer:ask("next(session.replay.faults)"))
  end)

  it("every tool mirrors", function()
    local viewer = desk.open [[
      guides = guides:mirror {}:hierarchy { levels = 1, at = { { -0.1, 0, 0 }, { 0.1, 0, 0 } } }
      return { head = head, guides = guides, hair = guides:displace { direction = { 0, 1, 0 } } }]]
    local function is_symmetric(action)
      local hair = select(2, gesture(action)).hair
      local sum = 0
      for index = 1, hair:count() do
        sum = sum + hair:strand(index).points[8][1]
      end
      assert.near(0, sum, 0.004)
    end
    local function side_tip()
      return desk.furthest(desk.scene().guides, 1).tip
    end
    viewer:click("Point")
    viewer:click("Mirror")
    is_symmetric(drag { side_tip(), plus(side_tip(), -0.04, 0.04) })
    viewer:click("Place")
    is_symmetric(drag { skin(0.05, 0.05) })
    is_symmetric(drag({ side_tip() }, "ctrl"))
    viewer:click("Select")
    drag({ side_tip() })()
    is_symmetric(desk.click("Select Delete"))
    viewer:click("Sculpt")
    viewer:click("Sculpt offset")
    for _ = 1, 2 do
      local tip = viewer:ask("app.state.sculpt.controls[2].point")
      is_symmetric(drag { tip, plus(tip, 0.02, 0.02) })
    end
    assert.equal(2, select(2, desk.saved():gsub('"add":"offset"', "")))
    desk.select("mesh/displace")
    viewer:click("Move")
    viewer:click("new ball")
    is_symmetric(drag { { 0.12, 0.08, 0 } })
    local center = viewer:ask("app.state.move.shapes[1].now.center")
    is_symmetric(drag { center, plus(center, -0.03, 0.03) })
  end)

  it("cards show their edges and their atlas, and are dragged on both sides", function()
    local viewer = desk.open [[
      local options = { atlas = tousle.atlas { size = 256 }, cap = false, divisions = 4, count = 60 }
      return { head = head, cards = hair:cards(options) }]]
    local plain = viewer:picture()
    viewer:click("Wireframe")
    assert.are_not.equal(plain, viewer:picture())
    viewer:click("Wireframe")
    assert.equal(plain, viewer:picture())
    viewer:click("Atlas")
    viewer:click("sheet")
    viewer:click("cards flow")
    assert.is_true(viewer:ask("app.state.atlas.data == session.items[1].maps.flow_map"))
    assert.equal(
      60,
      viewer:ask([[(function(sum)
        for _, part in pairs(app.state.atlas.boxes) do sum = sum + part.count end
        return sum
      end)(0)]])
    )
    viewer:click("Atlas")

    local cards, at = desk.scene().cards, { -1 }
    for index = 1, cards:count() do
      local point = cards:card(index).rows[3][1].position
      at = point[1] > at[1] and point or at
    end
    viewer:click("Card")
    viewer:click("Mirror")
    local _, after = gesture(drag { at, plus(at, 0, 0.03) }, "cards")
    local sides = {}
    for index = 1, cards:count() do
      for row, vertices in ipairs(cards:card(index).rows) do
        local was = vertices[1].position
        if after.cards:card(index).rows[row][1].position[2] > was[2] + 0.02 then
          sides[was[1] > 0] = true
        end
      end
    end
    assert.same({ [true] = true, [false] = true }, sides)
  end)

  it(
    "a shot's grab and the ball of its fix are moved, and it is sculpted, in that shot alone",
    function()
      local viewer = desk.open [[
      local function fix(sim)
        return sim:length { scale = 0.5, mask = tousle.field.ball { center = { 0.08, 0.06, 0 }, radius = 0.06, per = "strand" } }
      end
      local grabs = { center = { -0.1, 0.25, 0 }, radius = 0.04, during = 0 }
      local function shot(name) return { name = name, frames = { 0, 2 }, grabs = grabs, fixes = { Hair = fix } } end
      return tousle.sequence { preroll = 0, rigs = { Hair = { guides = guides } }, shots = { shot "a", shot "b" } }]]
      viewer:ask("(function() session.timeline:go(2); app.orbit.distance = 1.2 end)()")
      local function guides(name)
        return desk.scene():scene(name).Hair.guides:at(2 / 24):hash()
      end
      local other = guides("b")
      local function changes(action)
        local before = guides("a")
        action()
        assert.are_not.equal(before, guides("a"))
        assert.same({ guides("a"), other }, { viewer:hash("Hair.guides"), guides("b") })
      end
      viewer:click("Move")
      changes(drag { { 0.08, 0.06, 0 }, { 0.03, 0.09, 0 } })
      changes(drag { { -0.1, 0.25, 0 }, { -0.1, 0.13, 0 } })
      viewer:click("Sculpt")
      local tip = viewer:ask("app.state.sculpt.controls[1].point")
      changes(drag { tip, plus(tip, 0.04, 0) })
    end
  )
end)
