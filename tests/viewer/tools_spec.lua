local driver = dofile("tests/viewer/driver.lua")
local script = require "tousle.script"
local support = require "support"

local SCENE = "return { head = head, guides = guides, hair = hair }\n"

describe("with real gestures", function()
  local path, viewer

  local function open(text)
    path = driver.project(driver.GROOM .. (text or SCENE))
    viewer = driver.open(path, "--view", "front", "--frames", "0-24")
  end
  after_each(driver.kill_all)

  -- The scene as a run with no viewer has it.
  local function scene(arguments)
    return script.run(path, arguments)
  end

  -- Does something that must change the hair, alike in a headless run; then undoes and redoes it.
  -- Returns the scene before and after.
  local function gesture(action, seconds)
    local before, hash = scene(), viewer:hash()
    action()
    local changed, after = viewer:hash(), scene()
    assert.is_nil(viewer.state.failure)
    assert.are_not.equal(hash, changed)
    assert.equal(changed, after.hair:at(seconds or 0):hash())
    viewer:key("ctrl+z")
    assert.equal(hash, viewer:hash())
    viewer:key("ctrl+shift+z")
    assert.equal(changed, viewer:hash())
    return before, after
  end

  local function drag(...)
    local places = {}
    for index, point in ipairs { ... } do
      places[index] = viewer:project(point)
    end
    return function()
      viewer:drag(places)
    end
  end

  local function mean_tip(hair)
    local sum, count = { 0, 0, 0 }, hair:count()
    for index = 1, count do
      local points = hair:strand(index).points
      for axis = 1, 3 do
        sum[axis] = sum[axis] + points[#points][axis] / count
      end
    end
    return sum
  end

  -- The guide whose tip is highest, which no other hides from the front.
  local function top_guide()
    local guides, best = scene().guides, nil
    for index = 1, guides:count() do
      local strand = guides:strand(index)
      strand.index, strand.tip = index, strand.points[#strand.points]
      if not best or strand.tip[2] > best.tip[2] then best = strand end
    end
    return best
  end

  local function total(hair)
    return hair:stats().length.total
  end

  it("the brush combs, mirrors and cuts, and survives a kill and another count", function()
    open()
    viewer:click("Brush")
    local before, after = gesture(drag({ 0, 0.17, 0 }, { 0.03, 0.17, 0 }, { 0.06, 0.17, 0 }))
    assert.is_true(mean_tip(after.hair)[1] > mean_tip(before.hair)[1] + 3e-4)
    assert.near(total(before.guides), total(after.guides), 1e-4)

    viewer:click("Brush cut")
    viewer:click("mirror")
    before, after = gesture(drag({ 0.16, 0.02, 0 }, { 0.14, 0.08, 0 }))
    local sides = {}
    for _, change in ipairs(before.guides:diff(after.guides).changed) do
      sides[before.guides:select({ ids = change.id }):strand(1).points[1][1] > 0] = true
    end
    assert.same({ [true] = true, [false] = true }, sides)
    assert.is_true(total(after.guides) < total(before.guides) - 0.02)

    local hash = viewer:hash()
    driver.kill_all()
    viewer = driver.open(path, "count=900")
    assert.equal(after.guides:hash(), viewer:hash("guides"))
    assert.equal(hash, (driver.headless(path, "hair")))

    driver.save(path, (driver.GROOM:gsub("length = 0.1", "%0, name = 'renamed'")) .. SCENE)
    local edits = support.read(path:gsub("lua$", "edits"))
    viewer:settle()
    viewer:place("Discard them")
    assert.equal(edits, support.read(path:gsub("lua$", "edits")))
  end)

  it("a point is dragged, and guides are selected, deleted and placed", function()
    open()
    viewer:click("Point")
    local top = top_guide()
    local to = { top.tip[1] + 0.03, top.tip[2] - 0.02, top.tip[3] }
    local before, after = gesture(drag(top.tip, to))
    assert.equal(1, #before.guides:diff(after.guides).changed)
    support.assert_close(to, after.guides:strand(top.index).points[8], 0.004)

    viewer:click("Select")
    top = top_guide()
    viewer:click(viewer:project(top.tip))
    before, after = gesture(function()
      viewer:key("Delete")
    end)
    assert.same({ top.id }, before.guides:diff(after.guides).removed)

    viewer:click("Place")
    local spot = { 0, 0.1 * math.sin(math.pi / 4), 0.1 * math.cos(math.pi / 4) }
    after = select(
      2,
      gesture(function()
        viewer:click(viewer:project(spot))
      end)
    )
    support.assert_close(spot, after.guides:strand(60).points[1], 0.003)
    assert.near(0.1, support.length(after.guides:strand(60).points), 0.01)
  end)

  it("painted density bares the scalp under the brush", function()
    open()
    viewer:click("Paint")
    local spot = { 0, 0.0707, 0.0707 }
    local function roots_near(hair)
      local count = 0
      for index = 1, hair:count() do
        count = count + (support.distance(spot, hair:strand(index).points[1]) < 0.014 and 1 or 0)
      end
      return count
    end
    local before, after = gesture(drag({ -0.02, 0.0707, 0.068 }, spot, { 0.02, 0.0707, 0.068 }))
    assert.is_true(roots_near(before.hair) > 2)
    assert.same({ 0, 600 }, { roots_near(after.hair), after.hair:count() })
  end)

  it("controls are subdivided, posed, keyed, sketched and swollen", function()
    open()
    viewer:click("Sculpt")
    viewer:click("Subdivide")
    local function control()
      local best
      for _, group in ipairs(scene().guides:at(0):levels()[1]) do
        if not best or group.tip[3] > best.tip[3] then best = group end
      end
      return best, { best.tip[1], best.tip[2] + 0.03, best.tip[3] }
    end
    local group, above = control()
    local before, after = gesture(drag(group.tip, above))
    assert.equal(group.strands, #before.guides:diff(after.guides).changed)
    assert.is_true(mean_tip(after.hair)[2] > mean_tip(before.hair)[2] + 1e-3)
    assert.near(total(before.guides), total(after.guides), 0.01)

    viewer:click("sketch")
    group, above = control()
    gesture(drag(group.tip, above, { above[1] + 0.03, above[2], above[3] }))

    viewer:click("swell")
    viewer:click("Key")
    group = control()
    before, after = gesture(drag(group.tip, { group.tip[1] + 0.04, group.tip[2], group.tip[3] }))
    assert.is_true(before.guides:diff(after.guides:at(0)).max > 0.005)
    assert.is_true(before.guides:diff(after.guides:at(1)).max < 1e-5) -- the key has eased out
  end)

  it("a ball confines a node, which can be compared, added to and rewired", function()
    open("return { head = head, hair = hair:curl {}:scraggle {} }")
    viewer:drag({ viewer:place("mesh/scraggle") }, 1, "shift")
    viewer:click("Ball")
    local _, after = gesture(drag({ 0.1, 0.1, 0 }, { 0.15, 0.08, 0 }))
    local plain = script.run((driver.project(driver.GROOM .. "return hair:curl {}")))
    local changed = plain:diff(after.hair).changed
    assert.is_true(#changed > 10 and #changed < 400)
    assert.is_true(plain:select({ ids = changed[1].id }):strand(1).points[1][1] > 0)

    viewer:click("Orbit")
    viewer:xdotool("click --repeat 10 --delay 1 5") -- scrolls to the end of the inspector
    gesture(function()
      viewer:click("input1")
      viewer:click("mesh/scraggle mesh/width")
    end)
    gesture(function()
      viewer:xdotool("click --repeat 10 --delay 1 4")
      viewer:click("Add…")
      viewer:click("clump")
    end)
    viewer:drag({ viewer:place("graph mesh/grow") }, 1, "ctrl")
    assert.equal("other hair", viewer:ask("session.items[2].name"))
    assert.is_true(viewer:ask("session.items[2].box.min[1]") > 0)
  end)

  it("the shot table sets presets and bakes in the background", function()
    open [[return tousle.sequence {
      rigs = { Hair = { guides = guides } },
      shots = { { name = "a", frames = { 1, 2 } }, { name = "b", frames = { 1, 2 } } },
    }]]
    local function wait_for_mark(status)
      local function waited()
        return status .. "; " .. tostring(viewer:ask("session.warning or app.plugins.failure"))
      end
      driver.wait_for(waited, function()
        return viewer:ask(
          "not app.state.shots.child and (app.state.shots.cells['a\\nHair'] or {}).status"
        ) == status
      end)
    end
    viewer:click("b Hair on")
    wait_for_mark("simulated")
    viewer:click("Bake")
    wait_for_mark("reused")
    viewer:click("a Hair preset")
    viewer:click("a Hair Loose")
    wait_for_mark("simulated")
    local sequence = scene()
    local rig, shots = sequence.rigs[1], sequence.shots
    assert.same({ "Loose" }, { sequence:label(rig, shots[1]), sequence:label(rig, shots[2]) })
    viewer:key("ctrl+z")
    wait_for_mark("reused")
  end)
end)
