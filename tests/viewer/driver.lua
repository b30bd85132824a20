-- Runs the real viewer on the display that xvfb-run provides, and works it with xdotool.

local core = require "tousle.native"
local json = require "dkjson"
local support = require "support"

local driver = {}

local Viewer = {}
Viewer.__index = Viewer

local PATIENCE = tonumber(os.getenv("PATIENCE") or "") or 90 -- seconds; a loaded machine with software OpenGL is slow

-- The absolute path of another command to open the window with, such as one that runs Wine.
local VIEWER = os.getenv("TOUSLE_VIEWER")

-- A small head of hair, to which a test adds its own lines.
driver.GROOM = [[
local tousle = require "tousle"
local head = tousle.mesh "head.obj"
local guides = head:scalp {}:guides { count = 60, points = 8, length = 0.1 }
local hair = guides:grow { count = tousle.arg("count", 600), points = 12 }:width { root = 5e-4 }
]]

-- A folder with that head in it, and the path of a script there.
function driver.project(text)
  local folder = support.folder()
  support.sphere(0.1, 16, true):save(folder .. "/head.obj")
  return support.write(folder .. "/groom.lua", text), folder
end

-- Saves as careful editors do: under another name, and then by renaming.
function driver.save(path, text)
  assert(os.rename(support.write(path .. "~", text), path))
end

function driver.wait_for(what, test)
  local deadline = core.clock() + PATIENCE
  repeat
    local found = test()
    if found then return found end
    os.execute("sleep 0.03")
  until core.clock() > deadline
  error("timed out waiting for " .. (type(what) == "function" and what() or what), 2)
end

-- The hash of a member of the script's scene, from a run with no viewer.
function driver.headless(script, name, seconds, ...)
  local probe = support.write(
    script:gsub("groom%.lua$", "hash.lua"),
    ([[local given = {}
      for name, text in (%q):gmatch("(%%w+)=(%%S+)") do given[name] = text end
      print(require("tousle.script.runner").run(%q, given)[%q]:at(%.17g):hash())]]):format(
      table.concat({ ... }, " "),
      script,
      name,
      seconds or 0
    )
  )
  local status, output, messages = support.tousle(probe)
  assert(status == 0, messages)
  return output:match("%x+"), messages
end

local function read_json(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read("*a")
  file:close()
  return (json.decode(text))
end

-- The words that make a viewer report to a folder.
function driver.probing(folder)
  local probe, quoted = support.quote(core.real_path("tests/viewer/probe")), support.quote(folder)
  return ("PROBE=%s XDG_STATE_HOME=%s TOUSLE_PATH=%s"):format(quoted, quoted, probe)
end

function driver.attach(folder)
  local self = setmetatable({ folder = folder }, Viewer)
  self:until_("the window", function(state)
    return state
  end)
  self.window = select(2, support.shell("xdotool search --sync --name Tousle")):match("%d+")
  support.shell("xdotool windowmove " .. self.window .. " 0 0 windowfocus " .. self.window)
  return self
end

local running = {}

-- Starts `tousle view` with some words, from a working folder.
function driver.start(working, ...)
  local folder, words = support.folder(), { VIEWER or core.real_path(support.command), "view", ... }
  for index, word in ipairs(words) do
    words[index] = support.quote(word)
  end
  local command = ("cd %s; %s %s >%s/log 2>&1 & echo $!"):format(
    support.quote(working),
    driver.probing(folder),
    table.concat(words, " "),
    support.quote(folder)
  )
  local pid = select(2, support.shell(command)):match("%d+")
  running[pid] = true
  local self = driver.attach(folder)
  self.pid = pid
  self:settle()
  return self
end

function driver.open(script, ...)
  return driver.start(".", script, "--size", "1000x640", ...)
end

local function is_alive(pid)
  local file = io.open("/proc/" .. pid .. "/stat")
  local state = file and (file:read("*a") or ""):match("%) (%a)")
  if file then file:close() end
  return state ~= nil and state ~= "Z"
end

local function wait_for_exit(pid)
  driver.wait_for("the viewer to exit", function()
    return not is_alive(pid)
  end)
  running[pid] = nil
end

-- Kills the viewers that were opened here and are still running.
function driver.kill_all()
  for pid in pairs(running) do
    support.shell("kill -9 " .. pid)
    wait_for_exit(pid)
  end
end

function Viewer:until_(what, test)
  return driver.wait_for(function()
    local _, log = support.shell("cat " .. support.quote(self.folder .. "/log"))
    return ("%s; failure: %s; log: %s"):format(what, (self.state or {}).failure or "none", log)
  end, function()
    self.state = read_json(self.folder .. "/state")
    return self.state and test(self.state)
  end)
end

-- Waits until what has been done so far has had its effect.
function Viewer:settle(finished)
  local frames = (read_json(self.folder .. "/state") or { frames = 0 }).frames
  self:until_("the viewer to settle", function(state)
    if state.frames <= frames + 1 then support.write(self.folder .. "/hurry", "") end
    return state.frames > frames + 1 and not state.behind and (state.finished or not finished)
  end)
  return self.state
end

-- The value of a Lua expression inside the viewer. probe.lua says what it may use.
function Viewer:ask(expression)
  os.remove(self.folder .. "/answer")
  driver.save(self.folder .. "/question", expression)
  local answer = self:until_(expression, function()
    return read_json(self.folder .. "/answer")
  end)
  if not answer[1] then error(expression .. ": " .. answer[2], 2) end
  return answer[2]
end

function Viewer:hash(name)
  return self:ask(("hash(%q)"):format(name or "hair"))
end

function Viewer:picture()
  self:settle(true)
  return self:ask("picture()")
end

function Viewer:xdotool(format, ...)
  local status, _, messages = support.shell("xdotool " .. format:format(...))
  assert(status == 0, messages)
  return self:settle()
end

function Viewer:key(keys)
  return self:xdotool("key %s", keys)
end

function Viewer:type(text)
  return self:xdotool("type --delay 1 %s", support.quote(text))
end

-- A place in the widget whose ids end with this text, as shares of its width and height.
function Viewer:place(widget, across, down)
  local box = self:until_("the widget " .. widget, function(state)
    for id, box in pairs(state.boxes) do
      if (" " .. id):sub(-#widget - 1) == " " .. widget then return box end
    end
  end)
  return { box[1] + box[3] * (across or 0.5), box[2] + box[4] * (down or 0.5) }
end

function Viewer:click(widget, across)
  local at = type(widget) == "table" and widget or self:place(widget, across)
  return self:xdotool("mousemove %.0f %.0f click 1", at[1], at[2])
end

-- Drags through some places, with another button than the left or a key held if asked.
function Viewer:drag(places, button, key)
  local steps = { key and "keydown " .. key or "" }
  for index, at in ipairs(places) do
    steps[#steps + 1] = ("mousemove %.0f %.0f sleep 0.05"):format(at[1], at[2])
    steps[#steps + 1] = index == 1 and "mousedown " .. (button or 1) or nil
  end
  steps[#steps + 1] = "mouseup " .. (button or 1) .. (key and " keyup " .. key or "")
  return self:xdotool("%s", table.concat(steps, " "))
end

function Viewer:project_all(points)
  local texts = {}
  for index, point in ipairs(points) do
    texts[index] = ("{ app.orbit:project { %.9g, %.9g, %.9g } }"):format(
      point[1],
      point[2],
      point[3]
    )
  end
  return self:ask("{" .. table.concat(texts, ",") .. "}")
end

-- Where a point of the world is in the window.
function Viewer:project(point)
  return self:project_all({ point })[1]
end

function Viewer:quit()
  support.shell("xdotool key ctrl+q")
  wait_for_exit(self.pid)
end

return driver
