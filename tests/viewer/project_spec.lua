-- From an empty window or a bare file to a saved project and its deliveries.

local core = require "tousle.native"
local driver = dofile("tests/viewer/driver.lua")
local runner = require "tousle.script.runner"
local support = require "support"
local tousle = require "tousle"
local util = require "tousle.util"

local items = require("tousle.cli.viewing")("session.items")

local function finish(viewer, doing)
  return driver.wait_for(doing, function()
    local job =
      viewer:ask(("{ app.jobs.%s.status or false, app.jobs.%s.lines }"):format(doing, doing))
    assert(not job[1] or job[1] == 0, table.concat(job[2], "\n"))
    return job[1]
  end)
end

describe("a project in the window", function()
  after_each(driver.kill_all)

  it("goes by mouse from a rigged character to an export that the command repeats", function()
    local character = "quaternius_dress.fbx"
    local working = core.real_path(support.make_folder(support.folder() .. "/Cheveux d'été"))
    support.write(working .. "/" .. character, support.read(support.data("people/" .. character)))
    local viewer = driver.start(working, "--size", "1000x720")
    viewer:click("Open a character…")
    viewer:type(character) -- the only keys
    viewer:click("accept")
    assert.same({ character }, core.list(working))
    viewer:click("It looks right")
    local script = working .. "/quaternius_dress-hair/groom.lua"
    local head = runner.run(script).body:scalp({ hairline = "round" }):landmarks()
    assert.near(1.6, head.center[2], 0.1) -- the file is in no usual unit
    local function on_head(x, y, z)
      return util.map({ x, y, z }, function(part, axis)
        return head.center[axis] + part * head.radius
      end)
    end
    local function guides()
      return items.guides_of(runner.run(script).hair._node).value
    end
    -- How many guides end before the face, and how many of those on top lean to the head's left.
    local function census()
      local hair, before_face, leftward = guides(), 0, 0
      for index = 1, hair:count() do
        local points = hair:strand(index).points
        local root, tip = points[1], points[#points]
        local is_central = math.abs(tip[1] - head.center[1]) < 0.4 * head.radius
        before_face = before_face + (is_central and tip[3] > on_head(0, 0, 0.7)[3] and 1 or 0)
        local is_on_top = root[2] > on_head(0, 0.85, 0)[2] and root[3] < on_head(0, 0, 0.2)[3]
        leftward = leftward + (is_on_top and points[4][1] > root[1] and 1 or 0)
      end
      return before_face, leftward
    end

    viewer:click("Next: choose a style")
    viewer:click("styles bob")
    viewer:click("count value", 0.1)
    assert.is_true(viewer:ask("session.items[2].total") < 3000)
    local plain = census()
    viewer:click("fringe value")
    local fringed, leftward = census()
    assert.is_true(fringed > plain + 30)

    viewer:click("Next: groom it")
    viewer:click("Draw")
    viewer:click("view")
    viewer:click("Top")
    viewer:drag(viewer:project_all {
      on_head(-0.35, 0.8, 0.5),
      on_head(-0.35, 0.95, 0),
      on_head(-0.35, 0.8, -0.5),
    })
    assert.is_true(select(2, census()) > 1.5 * leftward) -- it was parted on the left

    viewer:click("Brush")
    viewer:click("view")
    viewer:click("Left")
    local parted = guides()
    viewer:drag(
      viewer:project_all { on_head(1, -0.7, -0.3), on_head(1, -0.7, 0), on_head(1, -0.7, 0.3) }
    )
    assert.is_true(parted:diff(guides()).max > 0.02)

    viewer:click("step Motion")
    viewer:click("Female_Run")
    viewer:place("motion Play") -- which appears once every frame is simulated
    local last = viewer:ask("session.timeline.last")
    assert.equal(math.floor(24 * runner.run(script).body:clips()[6].duration + 0.5), last)

    viewer:click("Next: deliver")
    viewer:click("Export")
    finish(viewer, "Exporting")
    assert.is_nil(viewer.state.failure)

    local again, delivered = support.folder(), working .. "/quaternius_dress-hair/delivery/alembic"
    local status, _, messages =
      support.tousle("export", script, "--recipe=alembic", "--frames=0-" .. last, "--out", again)
    assert.same({ 0, "" }, { status, messages })
    for _, name in ipairs { "/body.abc", "/hair.abc" } do
      assert(support.read(again .. name) == support.read(delivered .. name), name .. " differs")
    end
    local read = tousle.hair(again .. "/hair.abc")
    assert.equal(driver.headless(script, "hair"), viewer:hash())
    local function tip(hair, frame)
      return table.remove(hair:at(frame / 24):strand(1).points)
    end
    local shown = viewer:ask('table.remove(member("hair"):at(9 / 24):strand(1).points)')
    support.assert_close(shown, tip(read, 9), 1e-5)
    assert.is_true(support.distance(tip(read, 0), tip(read, 9)) > 0.01)
  end)

  it("sets a head's unit, axes and landmarks, undoes a style, renders, and stops", function()
    local working = core.real_path(support.folder())
    tousle.mannequin():save(working .. "/head.obj", { unit = "mm", up = "z" })
    local viewer = driver.start(working, "head.obj", "count=500", "--size", "1000x720")
    local size = tousle.mannequin():stats().bounds
    local function extent(axis)
      local box = viewer:ask("session.items[1].box")
      return box.max[axis] - box.min[axis]
    end
    assert.near(size.max[2] - size.min[2], extent(2), 1e-5)
    viewer:click("unit cm")
    viewer:click("facing X")
    assert.near(10 * (size.max[1] - size.min[1]), extent(3), 1e-4)
    viewer:click("Undo")
    viewer:click("Undo")
    viewer:click("It looks right")
    local script = working .. "/head-hair/groom.lua"
    assert.matches('read = { facing = "%-y", unit = "mm", up = "z" }', support.read(script))

    local head = viewer:ask("app.state.landmarks.found")
    viewer:click("Point at the head")
    viewer:click(viewer:project(head.center))
    local pointed = viewer:ask("session.edits.saved[1].value")
    assert.is_true(support.distance(pointed, head.center) < 0.3 * head.radius)
    viewer:click("Measure again")
    assert.same({}, viewer:ask("{ session.edits.saved[1] }"))
    viewer:key("f")
    local from = viewer:place("mark chin")
    assert.is_true(from[2] < 720 - 80) -- above the hints and the status bar
    local lower =
      viewer:project_all { head.center, { head.center[1], head.center[2] - 0.02, head.center[3] } }
    viewer:drag { from, { from[1], from[2] + lower[2][2] - lower[1][2] } }
    local chin = viewer:ask("app.state.landmarks.found.chin")
    assert.near(head.chin - 0.02 / head.radius, chin, 0.02)

    support.write(script, support.read(script) .. "-- mine\n")
    viewer:click("step Style")
    viewer:click("styles buzz")
    viewer:click("melanin value", 0.2)
    viewer:click("length value", 0.5)
    local melanin = viewer:ask("app:selection().options.melanin")
    viewer:click("styles afro") -- which takes the colour, and leaves no edit without a node
    assert.same(
      { melanin },
      viewer:ask("{ app:selection().options.melanin, (next(session.replay.faults)) }")
    )
    viewer:click("Undo")
    assert.is_nil(viewer:ask("(next(session.replay.faults))"))
    assert.matches('style = "buzz".*mine\n$', support.read(script))
    local hair = runner.run(script, { count = "500" }).hair
    assert.equal(chin, hair._node.scalp.value:landmarks().chin)
    assert.equal(hair:hash(), viewer:hash())

    -- A save that fails is shown until the next click.
    viewer:ask("(function() session.edits.stamp = 'as if another had saved' end)()")
    assert.matches("another program", viewer:key("ctrl+z").failure)

    viewer:click("step Deliver")
    assert.is_nil(viewer.state.failure)
    viewer:click("render draft")
    viewer:click("Render")
    finish(viewer, "Rendering")
    assert.equal(800, tousle.image(working .. "/head-hair/renders/still_001.png"):stats().width)
    viewer:click("rendered")

    viewer:click("step Motion")
    viewer:click("Turn from side to side")
    viewer:ask("(function() session.timeline.last, session.timeline.fixed = 4000, true end)()")
    viewer:click("motion Stop")
    viewer:place("motion Simulate")
    assert.is_nil(viewer:settle().kind)
    viewer:click("step Deliver")
    viewer:click("Export")
    driver.wait_for("progress", function()
      return viewer:ask("app.jobs.Exporting.fraction") > 0
    end)
    viewer:click("export Stop")
    assert.is_true(viewer:ask("app.jobs.Exporting.stopped"))
    assert.same({}, core.list(working .. "/head-hair/delivery/alembic"))

    -- A drop of the project's folder opens it again, and one of another file is refused.
    viewer:ask(("require('viewer.ui.files').drop(app, %q)"):format(working .. "/head-hair"))
    assert.equal("Groom", viewer:settle().step)
    assert.error_matches(function()
      viewer:ask(
        ("require('viewer.ui.files').drop(app, %q)"):format(support.write(working .. "/a.txt", ""))
      )
    end, "a.txt: cannot be opened")
  end)
end)
