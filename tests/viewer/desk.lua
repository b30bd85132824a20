-- One window that the tests of a file share, and the checks that every gesture must pass.

local driver = dofile("tests/viewer/driver.lua")
local runner = require "tousle.script.runner"
local support = require "support"

local desk = { driver = driver }

desk.SCENE = "return { head = head, guides = guides, hair = hair }\n"

local RESET = [[(function()
  app.state, app.selected = {}, nil
  session.viewed, session.compared, session.tier, session.layers = nil, nil, nil, { hidden = {} }
  app.orbit.around, app.orbit.above = 0, 0
  session.timeline:go(0)
  session:find("hair")
end)()]]

-- Shows a script that starts with the driver's groom, with no edits and from the front.
function desk.open(text, groom)
  text = (groom or driver.GROOM) .. (text or desk.SCENE)
  if desk.viewer then
    desk.viewer:click("Orbit")
    os.remove(desk.edits)
    driver.save(desk.path, text)
    desk.viewer:settle()
  else
    desk.path = driver.project(text)
    desk.edits = desk.path:gsub("lua$", "edits")
    desk.viewer = driver.open(desk.path, "--size", "1000x720", "--frames", "0-24")
  end
  desk.viewer:ask(RESET)
  desk.viewer:settle()
  return desk.viewer
end

function desk.close()
  driver.kill_all()
  desk.viewer = nil
end

-- The scene as a run with no viewer has it.
function desk.scene()
  return runner.run(desk.path)
end

local function check(holds, message)
  if not holds then error(message, 3) end
end

-- Does something that must change a member of the scene at the current frame, alike in a headless
-- run; then undoes and redoes it. Returns the scene before and after.
function desk.gesture(action, name)
  local viewer, before = desk.viewer, desk.scene()
  name = name or "hair"
  local hash = viewer:hash(name)
  action()
  local changed, after = viewer:hash(name), desk.scene()
  check(not viewer.state.failure, viewer.state.failure)
  check(changed ~= hash, "the gesture changed nothing")
  check(changed == after[name]:at(viewer.state.frame / 24):hash(), "a headless run differs")
  viewer:key("ctrl+z")
  check(viewer:hash(name) == hash, "undo gave other hair")
  viewer:key("ctrl+shift+z")
  check(viewer:hash(name) == changed, "redo gave other hair")
  return before, after
end

-- A drag through points of the world, to be made later. One point is a click.
function desk.drag(points, key)
  return function()
    desk.viewer:drag(desk.viewer:project_all(points), 1, key)
  end
end

function desk.click(widget)
  return function()
    desk.viewer:click(widget)
  end
end

function desk.select(address)
  desk.viewer:drag({ desk.viewer:place("graph " .. address) }, 1, "shift")
end

function desk.go(frame)
  desk.viewer:click("ruler", (frame + 0.5) / 25)
  assert(desk.viewer.state.frame == frame)
end

function desk.plus(point, x, y, z)
  return { point[1] + x, point[2] + y, point[3] + (z or 0) }
end

-- The mean of one point of every strand; the tip if none is given.
function desk.mean(hair, point)
  local sum, count = { 0, 0, 0 }, hair:count()
  for index = 1, count do
    local points = hair:strand(index).points
    local own = points[point or #points]
    sum = desk.plus(sum, own[1] / count, own[2] / count, own[3] / count)
  end
  return sum
end

-- The strand whose tip is furthest along an axis, with its `index` and `tip`.
function desk.furthest(hair, axis)
  local best
  for index = 1, hair:count() do
    local strand = hair:strand(index)
    strand.index, strand.tip = index, strand.points[#strand.points]
    if not best or strand.tip[axis] > best.tip[axis] then best = strand end
  end
  return best
end

function desk.saved()
  return support.read(desk.edits)
end

return desk
