-- The panels' widgets, worked with the mouse.

local desk = dofile("tests/viewer/desk.lua")
local support = require "support"
local util = require "tousle.util"

local function rows(viewer)
  return viewer:ask(
    [[require("tousle.util").map(app.state.graph.layout.rows, function(row) return row.title end)]]
  )
end

describe("the window's controls:", function()
  teardown(desk.close)

  it("a style, a rig and a run of calls fold, and the graph is searched", function()
    local viewer = desk.open(
      [[
      local fur = tousle.styles.fur(head, { count = 200 })
      local shaped = guides:curl {}:length { scale = 0.5 }:resample { points = 6 }
      return { fur = fur.hair, shaped = shaped, rigged = tousle.rigs.bangs(guides, { mask = 1 }) }]]
    )
    local folded = rows(viewer)
    assert.same({ "fur", "curl", "length", "resample", "bangs" }, { util.unpack(folded, 6) })
    viewer:click("mesh/resample fold")
    assert.same({ "fur", "resample", "bangs" }, { util.unpack(rows(viewer), 6) })
    viewer:click("mesh/bangs fold")
    viewer:click("mesh/bangs step 1")
    assert.equal(60, viewer:ask("session.items[#session.items].total"))
    viewer:key("Escape ctrl+f")
    viewer:type("tuft")
    assert.same({ "clump", "scraggle" }, rows(viewer))
    viewer:key("Return")
    assert.equal("mesh/fur.tufts", viewer:ask("app.selected"))
    viewer:place("graph mesh/fur.tufts") -- the style has opened to show it
  end)

  it("a curve sets a number from root to tip, and multiplies a field", function()
    local viewer = desk.open(
      [[
      local flat = hair:paint { attribute = "a", value = 1 }
      return { hair = flat:paint { attribute = "b", value = 1 + 0 * tousle.field.noise {} + 0 * tousle.field.along() } }]]
    )
    for address, name in pairs { ["mesh/paint"] = "a", ["mesh/paint#2"] = "b" } do
      desk.select(address)
      viewer:click("value curve")
      local _, after = desk.gesture(function()
        viewer:drag { viewer:place("value editor", 0.9, 0.4), viewer:place("value editor", 1, 1) }
      end)
      local values = after.hair:strand(1).attributes[name]
      assert.near(1, values[1], 1e-5)
      assert.near(0.5, (values[6] + values[7]) / 2, 0.03)
    end
  end)

  it("a swatch dyes the hair, and a slider sets its pigment", function()
    local viewer = desk.open("return { hair = hair:color { variation = 0 } }")
    desk.select("mesh/color")
    local function color(scene)
      return scene.hair:strand(1).attributes.color
    end
    local _, after = desk.gesture(function()
      viewer:click("melanin value", 0.01)
    end)
    assert.is_true(color(after)[3] > 0.9)
    viewer:click("dye swatch")
    viewer:click("dye dye 5")
    support.assert_close({ 0.02, 0.1, 0.55 }, color(desk.scene()), 1e-3)
    viewer:click(viewer:place("picture"))
  end)

  it("menus, tool keys and edges work, and an orthographic view has one scale", function()
    local viewer = desk.open()
    viewer:key("v")
    assert.equal("Brush", viewer:ask("app.tool.name"))
    viewer:click("menus Tools")
    viewer:click("menus Orbit")
    assert.is_nil(viewer:ask("app.tool"))

    local left, edge = viewer:ask("app.orbit.box[1]"), viewer:place("left edge")
    viewer:drag { edge, { edge[1] + 60, edge[2] } }
    assert.near(left + 60, viewer:ask("app.orbit.box[1]"), 1)
    assert.matches('"Groom left":28%d', support.read(viewer.folder .. "/tousle/viewer.json"))

    viewer:click("menus View")
    viewer:click("menus Orthographic")
    local near, far = util.unpack(viewer:project_all { { 0.08, 0.03, 0.3 }, { 0.08, 0.03, -0.3 } })
    support.assert_close({ near[1], near[2], 0 }, { far[1], far[2], 0 }, 1e-6)
    local hit = viewer:ask(
      ("require('viewer.ui.picking').surface(app, %g, %g).position"):format(near[1], near[2])
    )
    support.assert_close({ 0.08, 0.03, math.sqrt(0.01 - 0.08 ^ 2 - 0.03 ^ 2) }, hit, 0.007) -- the ball is faceted
    viewer:key("5")
  end)

  it("a key is dragged along the timeline", function()
    local viewer = desk.open("return { hair = hair:length { scale = 1 } }")
    desk.driver.save(
      desk.edits,
      '{"tousle_edits":1}\n'
        .. '{"node":"mesh/length","set":"scale","was":1,"value":{"keys":[[0,1],[0.25,2],[1,1]]}}\n'
    )
    viewer:settle()
    local before = desk.scene()
    viewer:drag {
      viewer:place("ruler", 6.5 / 25, 0.8),
      viewer:place("ruler", 12.5 / 25, 0.8),
      viewer:place("ruler", 18.5 / 25, 0.8),
    }
    local after = desk.scene()
    assert.equal(before.hair:at(0.25):hash(), after.hair:at(0.75):hash())
    assert.near(0.1 * 4 / 3, after.hair:at(0.25):stats().length.mean, 0.003)
    viewer:click("Undo")
    assert.equal(before.hair:at(0.25):hash(), desk.scene().hair:at(0.25):hash())
  end)

  it("the camera goes along with hair that travels, and comes back for a tool at rest", function()
    local viewer = desk.open([[
      local body = head:move { translate = function(t) return { 5 * t, 0, 0 } end }
      return { body = body, hair = hair:attach(body) }]])
    viewer:click("menus View")
    viewer:click("menus Keep moving hair in view")
    desk.go(24)
    assert.near(5, viewer:ask("app.orbit.target[1]"), 0.1)
    viewer:click("Brush")
    assert.near(0, viewer:ask("app.orbit.target[1]"), 0.1)
    viewer:ask("(function() app.follows = false end)()")
  end)

  it("a click on a shot gives the timeline its frames", function()
    local viewer = desk.open([[return tousle.sequence {
      rigs = { Hair = { guides = guides } },
      shots = { { name = "a", frames = { 1, 2 } }, { name = "b", frames = { 49, 52 } } },
    }]])
    viewer:click("shots b b")
    assert.same(
      { 49, 52, 49 },
      viewer:ask("{ session.timeline.first, session.timeline.last, session.frame }")
    )
  end)
end)
