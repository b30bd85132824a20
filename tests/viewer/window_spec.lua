local driver = dofile("tests/viewer/driver.lua")
local support = require "support"

local function curled(radius)
  return driver.GROOM
    .. ("return { head = head, hair = hair:curl { radius = %s } }\n"):format(radius)
end

local MOVING = driver.GROOM
  .. [[
local body = head:move { rotate = function(t) return { 0, 60 * math.sin(8 * t), 0 } end }
local sim = guides:attach(body):simulate { contact = false }
return { body = body, hair = hair:follow(sim) }
]]

describe("the viewer's window", function()
  after_each(driver.kill_all)

  it("follows saves, keeps the picture through errors, and recovers", function()
    local script = driver.project(curled(0.004))
    local viewer = driver.open(script)
    viewer:drag { viewer:place("picture", 0.5), viewer:place("picture", 0.7) }
    local camera, first = viewer:ask("app.orbit:as_lua()"), viewer:picture()

    driver.save(script, curled(0.012))
    local second = viewer:picture()
    assert.are_not.equal(first, second)

    driver.save(script, curled("0.004 0.004"))
    assert.matches("groom.lua:5:", viewer:settle().failure)
    assert.equal(second, viewer:picture())

    driver.save(script, curled("tousle.field.attribute 'absent'"))
    assert.matches("groom.lua:5: curl:.*absent", viewer:settle().failure)
    assert.equal(second, viewer:picture())

    for _, endless in ipairs {
      "while true do pcall(function() while true do end end) end",
      "while true do require('tousle').mannequin() end",
      "return require('tousle').hair { { { 0, 0, 0 }, { 0, 1, 0 } } }"
        .. ":length { scale = require('tousle').field.fn(function() while true do end end) }",
    } do
      driver.save(script, endless)
      local frames = viewer.state.frames
      viewer:until_("frames during the loop", function(state)
        return state.kind and state.frames > frames + 6
      end)
      assert.matches("Stopped", viewer:key("Escape").failure)
      assert.equal(second, viewer:picture())
    end

    driver.save(script, "while true do end")
    viewer:until_("the loop", function(state)
      return state.kind == "script"
    end)
    support.write(script, curled(0.004))
    assert.is_nil(viewer:settle().failure)
    assert.equal(first, viewer:picture())
    assert.equal(camera, viewer:ask("app.orbit:as_lua()"))
  end)

  it("tunes and bypasses a node, for headless runs and the next start too", function()
    local script, folder = driver.project(curled(0.004))
    local viewer = driver.open(script)
    local written = viewer:hash()
    viewer:click("mesh/curl")
    viewer:drag { viewer:place("radius value", 0.4), viewer:place("radius value", 0.75) }
    local tuned, radius = viewer:hash(), viewer:ask("app:selection().options.radius")
    assert.near(0.009, radius, 0.0005) -- three quarters of the way to thrice the script's
    assert.are_not.equal(written, tuned)
    assert.equal(curled(0.004), support.read(script))
    assert.equal(tuned, (driver.headless(script, "hair")))
    assert.equal(tuned, (driver.headless(driver.project(curled(radius)), "hair")))

    viewer:click("Bypass")
    assert.equal(
      driver.headless(driver.project(driver.GROOM .. "return { hair = hair }"), "hair"),
      viewer:hash()
    )
    viewer:key("ctrl+z")
    assert.equal(tuned, viewer:hash())
    viewer:key("ctrl+z")
    assert.equal(written, viewer:hash())
    assert.is_nil(io.open(folder .. "/groom.edits"))
    viewer:key("ctrl+shift+z")
    viewer:quit()

    viewer = driver.open(script)
    assert.equal(tuned, viewer:hash())
    viewer:click("mesh/guides")
    assert.equal(60, viewer:ask("session.items[#session.items].total"))
    viewer:key("Escape")
    assert.equal(600, viewer:ask("session.items[1].total"))

    -- A damaged side file is refused, and no gesture writes over it.
    local damaged = support.read(folder .. "/groom.edits") .. "os.exit()\n"
    driver.save(folder .. "/groom.edits", damaged)
    local last_line = select(2, damaged:gsub("\n", ""))
    assert.matches(("groom.edits:%d: not an edit"):format(last_line), viewer:settle().failure)
    viewer:click("mesh/curl")
    viewer:click("Bypass")
    assert.equal(damaged, support.read(folder .. "/groom.edits"))
  end)

  it("gives the same hair by scrubbing as by playing, and uploads only guides", function()
    local script = driver.project(MOVING)
    local viewer = driver.open(script, "--frames", "0-9")
    local uploaded = viewer:ask("require('viewer.draw.gpu').uploaded")
    viewer:click("Loop")
    viewer:xdotool("key space sleep 0.1")
    viewer:until_("the last frame", function(state)
      return state.frame == 9
    end)
    local played, on_gpu = viewer:hash(), viewer:ask("placed 'hair'")
    local stations = viewer:ask("session.items[2].arrays.stations.size")
    assert.is_true(viewer:ask("require('viewer.draw.gpu').uploaded") - uploaded <= 9 * stations)
    assert.is_true(viewer:ask("session.timeline:is_cached(9)"))
    viewer:quit()

    viewer = driver.open(script, "--frames", "0-9")
    assert.are_not.equal(on_gpu, viewer:ask("placed 'hair'"))
    viewer:drag {
      viewer:place("ruler", 0.7),
      viewer:place("ruler", 0.2),
      viewer:place("ruler", 0.97),
    }
    assert.equal(9, viewer.state.frame)
    assert.equal(played, viewer:hash())
    assert.equal(on_gpu, viewer:ask("placed 'hair'"))
    assert.equal(played, (driver.headless(script, "hair", 9 / 24)))

    driver.save(script, MOVING:gsub("60 %*", "30 *"))
    assert.equal(9, viewer:settle().frame)
    assert.are_not.equal(played, viewer:hash())
  end)

  it("navigates, hides, colours by an attribute, and has a console", function()
    local viewer = driver.open((driver.project(curled(0.004))))
    local from, to = viewer:place("picture", 0.5, 0.5), viewer:place("picture", 0.6, 0.5)
    local function orbit(name)
      return viewer:ask("app.orbit." .. name)
    end
    local around, distance, target = orbit("around"), orbit("distance"), orbit("target")
    viewer:drag({ from, to }, 1, "alt")
    viewer:drag({ to, from }, 2)
    assert.near(around, orbit("around"), 1e-6)
    viewer:drag({ from, to }, 2, "shift")
    assert.near(to[1], viewer:project(target)[1], 1) -- what was under the mouse stays under it
    viewer:xdotool("click 4")
    assert.is_true(orbit("distance") < distance)
    viewer:key("f")
    assert.near(distance, orbit("distance"), 1e-9)

    viewer:click("head eye")
    assert.same({ 1, "hair" }, viewer:ask("{ #session.items, session.items[1].name }"))
    viewer:click("head Solo")
    assert.same({ 1, "head" }, viewer:ask("{ #session.items, session.items[1].name }"))
    viewer:click("head Solo")
    local shaded = viewer:picture()
    viewer:click("plot")
    viewer:click("root_uv")
    assert.equal("root_uv", viewer:ask("session.items[1].plot"))
    assert.are_not.equal(shaded, viewer:picture())
    viewer:key("g n")
    assert.same(
      { "guides", "frames" },
      viewer:ask("{ session.items[2].role, session.items[3].role }")
    )

    viewer:click("Console")
    driver.wait_for("the caret", function()
      return viewer:ask("app.input.typing")
    end)
    viewer:type("guides:cou\t() + 1")
    viewer:key("Return")
    assert.equal("61", viewer:ask("session.log[#session.log].text"))
    viewer:key("F2")
    assert.same({ false, false }, viewer:ask("{ app.state.console.open, app.input.typing }"))
    assert.is_nil(viewer.state.failure)
  end)
end)
