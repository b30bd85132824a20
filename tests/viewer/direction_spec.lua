local desk = dofile("tests/viewer/desk.lua")
local support = require "support"

local driver, drag, gesture, plus = desk.driver, desk.drag, desk.gesture, desk.plus

local SIMULATED = [[
local sim = guides:attach(head):simulate { contact = false, gravity = { 0, -1, 0 }, %s }
return { head = head, guides = sim, hair = hair:follow(sim) }]]

describe("direction, with real gestures:", function()
  teardown(desk.close)

  -- The group of a level whose tip is nearest to the camera.
  local function control(level, seconds)
    local best
    for _, group in ipairs(desk.scene().guides:at(seconds or 0):levels()[level]) do
      if not best or group.tip[3] > best.tip[3] then best = group end
    end
    return best
  end

  local function curve(scene, level, id, seconds)
    return scene.guides
      :at(seconds or 0)
      :controls({ level = level, id = id, points = 6 })
      :strand(1).points
  end

  local function spread(hair, point)
    local middle, sum = desk.mean(hair, point), 0
    for index = 1, hair:count() do
      sum = sum + support.distance(middle, hair:strand(index).points[point]) / hair:count()
    end
    return sum
  end

  it("tubes are subdivided, posed, offset, sketched, swollen and keyed", function()
    local viewer = desk.open(
      desk.SCENE,
      driver.GROOM
        :gsub("guides { count = 60,", "tubes { count = 3, curves = 120,")
        :gsub(":grow", ":fill")
    )
    viewer:click("Sculpt")
    viewer:click("Groups")
    local _, after = gesture(desk.click("Subdivide"))
    assert.equal(12, #after.guides:levels()[2])
    viewer:key("comma")
    assert.equal(3, viewer:ask("#app.state.sculpt.controls"))
    viewer:key("period")
    assert.equal(12, viewer:ask("#app.state.sculpt.controls"))

    local group = control(2)
    local before
    before, after = gesture(drag { group.tip, plus(group.tip, 0, 0.03) })
    assert.equal(group.strands, #before.guides:diff(after.guides).changed)
    assert.is_true(curve(after, 2, group.id)[6][2] > group.tip[2] + 0.015)
    assert.near(before.guides:stats().length.total, after.guides:stats().length.total, 1e-3)

    viewer:click("Sculpt offset")
    group = control(2)
    after = select(2, gesture(drag { group.tip, plus(group.tip, 0.05, 0.02) }))
    support.assert_close(plus(group.tip, 0.05, 0.02), curve(after, 2, group.id)[6], 0.002)

    viewer:click("sketch")
    group = control(2)
    local middle = curve(after, 2, group.id)[3]
    after = select(2, gesture(drag { middle, plus(middle, -0.02, 0), plus(middle, -0.12, 0) }))
    local tip = curve(after, 2, group.id)[6]
    assert.is_true(tip[1] < middle[1] - 0.03 and math.abs(tip[2] - middle[2]) < 0.015)

    viewer:click("swell")
    viewer:click("Key")
    desk.go(12)
    group = control(2)
    before, after = gesture(drag { group.tip, plus(group.tip, 0.04, 0) })
    assert.is_true(before.guides:diff(after.guides:at(0.5)).max > 0.005)
    assert.is_true(before.guides:diff(after.guides:at(1)).max < 1e-5) -- the key has eased out
    after = select(2, gesture(desk.click("Unkey")))
    assert.is_true(before.guides:diff(after.guides:at(0.5)).max < 1e-5)
  end)

  it("a selection is grouped, and its sock's circles outlast a new simulation", function()
    local viewer = desk.open(SIMULATED:format(""))
    viewer:click("Select")
    drag({ { -0.05, 0.17, 0 }, { 0.05, 0.17, 0 } })()
    local ids = viewer:ask("require('viewer.ui.picking').selection(app)")
    local _, after = gesture(desk.click("Group"), "guides")
    assert.is_true(#ids > 4)
    assert.same({ 1, #ids }, { #after.guides:levels()[1], after.guides:levels()[1][1].strands })

    viewer:click("Sculpt")
    viewer:click("sock")
    desk.go(3)
    local circle = viewer:ask("app.state.sculpt.circles[4]")
    local before
    before, after = gesture(drag { circle.center, plus(circle.center, 0.03, 0) })
    local old, new = curve(before, 1, 1, 3 / 24), curve(after, 1, 1, 3 / 24)
    assert.near(0.03, new[4][1] - old[4][1], 0.006)
    support.assert_close(old[6], new[6], 1e-4)

    circle = viewer:ask("app.state.sculpt.circles[6]")
    local side =
      require("tousle.cli.viewing")("ui.vector").unit { circle.axis[2], -circle.axis[1], 0 }
    local function rim(times)
      return plus(circle.center, times * circle.radius * side[1], times * circle.radius * side[2])
    end
    before, after = gesture(drag { rim(1), rim(0.5) })
    old, new =
      before.guides:at(3 / 24):select { ids = ids }, after.guides:at(3 / 24):select { ids = ids }
    assert.near(0.5, spread(new, 8) / spread(old, 8), 0.12)
    assert.near(1, spread(new, 4) / spread(old, 4), 0.05)

    local hash = viewer:hash()
    driver.save(desk.path, driver.GROOM .. SIMULATED:format("preset = 'Tight'"))
    viewer:settle()
    assert.are_not.equal(hash, viewer:hash())
    local tight = desk.scene().guides:at(3 / 24):select { ids = ids }
    assert.near(spread(new, 8), spread(tight, 8), 0.15 * spread(new, 8))
    assert.is_nil(viewer:ask("next(session.replay.faults)"))
  end)

  it("balls are made, moved, sized and keyed, whoever wrote them", function()
    local viewer = desk.open [[
      local ball = tousle.field.ball
      local path = function(t) return { -0.14, 0.05 + 0.01 * t, 0 } end
      local weight = ball { center = { 0.14, 0.05, 0 }, radius = 0.06 } + ball { center = path, radius = 0.06 }
      local plain = hair:length { scale = 1 }
      return { head = head, plain = plain, hair = plain:blend { hair:length { scale = 2 }, weight = weight }:scraggle {} }]]
    local function longest(scene, side, seconds)
      local field = require("tousle").field.plane { normal = { side, 0, 0 } }
      return scene.hair:at(seconds or 0):select({ mask = field:above(0) }):stats().length.max
    end
    viewer:click("Move")
    local before, after = gesture(drag { { 0.14, 0.05, 0 }, { 0.2, 0.22, 0 } })
    assert.is_true(longest(before, 1) > 0.12 and longest(after, 1) < 0.11)
    after = select(2, gesture(drag { { 0.26, 0.22, 0 }, { 0.2, 0.02, 0 } }))
    assert.is_true(longest(after, 1) > 0.11)

    viewer:click("Key")
    desk.go(12)
    before, after = gesture(drag { { -0.14, 0.055, 0 }, { -0.22, 0.22, 0 } })
    assert.is_true(longest(before, -1, 0.5) > 0.12 and longest(after, -1, 0.5) < 0.12)
    assert.equal(before.hair:at(1):hash(), after.hair:at(1):hash())

    desk.select("mesh/scraggle")
    viewer:click("new ball")
    before, after = gesture(drag { { 0, 0.15, 0 } })
    local kept = 600 - #before.hair:at(0.5):diff(after.hair:at(0.5)).changed
    assert.is_true(kept < 100)
    local center = viewer:ask("app.state.move.shapes[3].now.center")
    desk.go(18)
    before, after = gesture(drag { center, plus(center, 0.05, 0) })
    assert.equal(before.hair:at(0.5):hash(), after.hair:at(0.5):hash())
    gesture(desk.click("Delete it"))
  end)

  it("a grab is made and keyed, and the script's own is moved", function()
    local viewer = desk.open(
      SIMULATED:format(
        [[grabs = {
      center = function(t) return { -0.2, 0.17 + 0.09 * t, 0 } end, radius = 0.05, during = 0 }]]
      )
    )
    viewer:click("Move")
    viewer:click("new grab")
    local top = desk.furthest(desk.scene().guides:at(0), 2)
    drag({ top.tip })()
    desk.go(8)
    local center = viewer:ask("app.state.move.shapes[2].now.center")
    local before, after = gesture(drag { center, plus(center, 0.05, -0.02) })
    local function tip(scene)
      return scene.guides:at(9 / 24):strand(top.index).points[8]
    end
    assert.near(0.05, tip(after)[1] - tip(before)[1], 0.015)

    before, after = gesture(drag { { -0.2, 0.2, 0 }, { -0.16, 0.1, 0 } })
    assert.is_true(before.guides:at(8 / 24):diff(after.guides:at(8 / 24)).max > 0.01)
    assert.matches('"shift":"grabs.1.center"', desk.saved())
  end)

  it("the graph is added to, branched, rewired, compared and copied", function()
    local viewer = desk.open("return { head = head, hair = hair:curl {}:scraggle {} }")
    local function add(name, branch)
      return function()
        viewer:click("Add…")
        driver.wait_for("the caret", function()
          return viewer:ask("app.input.typing")
        end)
        viewer:type(name)
        if not branch then return viewer:key("Return") end
        viewer:click("as a branch")
        viewer:click(name)
      end
    end
    desk.select("mesh/scraggle")
    gesture(function()
      viewer:click("input1")
      viewer:click("mesh/scraggle mesh/width")
    end)
    desk.select("mesh/width")
    add("wave", true)()
    desk.select("mesh/scraggle")
    add("blend")()
    gesture(function()
      viewer:click("input2")
      viewer:click("+blend +wave")
    end)

    add("cut")() -- which needs an option
    assert.matches("needs one of", viewer:ask("app:selection().unfinished"))
    viewer:click("below automatic")
    local before, after = gesture(function()
      viewer:drag { viewer:place("below value", 0.8), viewer:place("below value", 1.1) }
    end)
    assert.is_true(after.hair:stats().length.min < 0.1 * before.hair:stats().length.min)
    viewer:click("Copy as Lua")
    assert.equal(":cut { below = 0.03 }", viewer:ask("copied"))

    add("sock")()
    assert.equal(desk.scene().sock:hash(), viewer:hash("sock"))
    viewer:click("Remove this node")
    assert.is_nil(desk.scene().sock)

    viewer:drag({ viewer:place("graph mesh/grow") }, 1, "ctrl")
    assert.equal("other hair", viewer:ask("session.items[2].name"))
    assert.is_true(viewer:ask("session.items[2].box.min[1]") > 0)
  end)

  it("a numbered drawover follows the frame", function()
    local viewer = desk.open(SIMULATED:format(""))
    local pattern = desk.path:gsub("groom.lua$", "pose.##.png")
    for frame, size in pairs { [0] = 16, [2] = 32 } do
      support
        .sphere(0.1, 4)
        :scalp({})
        :weight_map({ size = size })
        :save((pattern:gsub("##", "0" .. frame)))
    end
    viewer:ask(("rawset(app, 'drawover', %q) and 0"):format(pattern))
    for frame, size in pairs { [0] = 16, [2] = 32 } do
      desk.go(frame)
      assert.equal(
        size,
        viewer:ask("require('tousle.native').arrays(app.state.drawover.image).width")
      )
    end
    viewer:place("drawing")
    viewer:ask("rawset(app, 'drawover', nil) and 0")
  end)

  it("the shot table sets presets, and bakes, stops and playblasts in the background", function()
    local sequence = [[return tousle.sequence {
      rigs = { Hair = { guides = guides, preset = "Tight" } },
      shots = { { name = "a", frames = { 1, 2 } }, { name = "b", frames = { 1, %d } } },
    }]]
    local viewer = desk.open(sequence:format(4000))
    local function wait_for_mark(shot, status)
      local function waited()
        return status .. "; " .. tostring(viewer:ask("session.warning or app.plugins.failure"))
      end
      local question =
        "not app.state.shots.child and (app.state.shots.cells['%s\\nHair'] or {}).status"
      driver.wait_for(waited, function()
        return viewer:ask(question:format(shot)) == status
      end)
    end
    local function labels()
      local made = desk.scene()
      return {
        made:label(made.rigs[1], made.shots[1]),
        made:label(made.rigs[1], made.shots[2]) or false,
      }
    end
    viewer:click("Bake")
    viewer:click("Stop baking")
    wait_for_mark("b", "simulated")
    assert.is_nil(viewer:ask("session.warning"))

    driver.save(desk.path, driver.GROOM .. sequence:format(2))
    viewer:click("b Hair on")
    assert.same({ "Tight", false }, labels())
    viewer:click("Playblast")
    wait_for_mark("a", "reused")
    local folder = support.quote((desk.path:gsub("lua$", "bake")))
    local pictures = select(2, support.shell("find " .. folder .. " -path '*playblast*' -type f"))
    assert.matches("/a/", pictures)

    desk.go(2)
    local tight = viewer:hash("Hair.guides")
    viewer:click("a Hair preset")
    viewer:click("a Hair Loose")
    wait_for_mark("a", "simulated")
    assert.same({ "Loose", false }, labels())
    local loose = desk.scene():scene("a", { guides = true }).Hair.guides:at(2 / 24):hash()
    assert.same({ loose, true }, { viewer:hash("Hair.guides"), loose ~= tight })
    viewer:key("ctrl+z")
    assert.equal(tight, viewer:hash("Hair.guides"))
    wait_for_mark("a", "reused")
    viewer:click("b Hair on")
    assert.is_nil(io.open(desk.edits)) -- the script's own preset is back
    viewer:click("Bake")
    wait_for_mark("b", "reused")
  end)
end)
