local driver = dofile("tests/viewer/driver.lua")
local open_terminal = require "support.terminal"
local support = require "support"

describe("show in the REPL", function()
  it("opens a window that stays live, updates it, and opens another after it is closed", function()
    local folder = support.folder()
    local terminal = open_terminal(folder, driver.probing(folder))
    finally(function()
      terminal:close()
    end)
    terminal:enter("hair = tousle.hair { { { 0, 0, 0 }, { 0, 0.25, 0 } } }; show(hair)")
    local viewer = driver.attach(folder)
    terminal:send("show(hair:duplicate", "duplicate")
    viewer:key("1")
    assert.same({ 0, 1 }, viewer:ask("{ app.orbit.around, session.items[1].total }"))
    terminal:enter(" { count = 7 })")
    viewer:settle()
    assert.equal(7, viewer:ask("session.items[1].total"))
    viewer:click("hair/duplicate")
    local slider = viewer:place("count value", 0.9)
    viewer:xdotool("mousemove %.0f %.0f mousedown 1", slider[1], slider[2])
    assert.is_false(viewer:ask("require('viewer.native').ui.probe.held")) -- it is disabled
    viewer:xdotool("mouseup 1")

    support.shell("xdotool key ctrl+q")
    driver.wait_for("the window to close", function()
      return support.shell("xdotool search --name Tousle") ~= 0
    end)
    os.remove(folder .. "/state")
    terminal:enter("show(hair)")
    assert.equal(1, driver.attach(folder):ask("session.items[1].total"))
  end)
end)
