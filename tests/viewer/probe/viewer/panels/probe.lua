-- A user's panel that draws nothing. After each frame it tells the tests where the widgets are and
-- what the viewer holds, and answers the question that they have left, as Lua, in a file.

local core = require "tousle.native"
local json = require "dkjson"
local native = require "viewer.native"

local gl, ui, folder = native.gl, native.ui, assert(os.getenv("PROBE"))

if not ui.boxes then
  local ids, push, pop = {}, ui.push_id, ui.pop_id
  ui.boxes = {}
  function ui.copy(text)
    ui.copied = text
  end
  function ui.push_id(id)
    ids[#ids + 1] = id
    push(id)
  end
  function ui.pop_id()
    ids[#ids] = nil
    pop()
  end
  for _, name in ipairs {
    "button",
    "slider",
    "checkbox",
    "area",
    "input",
    "menu",
    "row",
    "drag",
    "item",
  } do
    local widget = ui[name]
    local function noted(id, ...)
      ui.boxes[(table.concat(ids, " ") .. " " .. id:gsub("^.*##", "")):match("%S.*")] =
        { ui.last_box() }
      return ...
    end
    ui[name] = function(id, ...)
      return noted(id, widget(id, ...))
    end
  end
end

ui.probe = ui.probe or { frames = 0 } -- which outlasts the opening of another file

local function put(name, value)
  local file = assert(io.open(folder .. "/writing", "wb"))
  file:write(json.encode(value))
  file:close()
  os.rename(folder .. "/writing", folder .. "/" .. name)
end

local function answer(app, text)
  local session, renderer = app.session, app.renderer
  local scope = { app = app, session = session, copied = ui.copied }
  function scope.member(name)
    for _, member in ipairs(session.members) do
      if member.name == name then return member.value end
    end
  end
  function scope.hash(name)
    local value = scope.member(name)
    return value and value:at(session.timeline:seconds()):hash()
  end
  function scope.picture()
    return core.digest(gl.pixels(renderer.developed, renderer.width, renderer.height))
  end
  function scope.placed(name)
    for _, copy in pairs(renderer.copies) do
      if copy.item.name == name and copy.item.follow then
        local buffer, first, count = copy:slots(0, 1)
        return core.digest(table.concat(gl.floats(buffer, 4 * first, 4 * count), " "))
      end
    end
  end
  session:ask(function()
    local chunk =
      assert(load("return " .. text, "=probe", "t", setmetatable(scope, { __index = _G })))
    put("answer", { pcall(chunk) })
  end)
end

return {
  side = "view",
  order = 100,
  draw = function(app)
    local session, own = app.session, ui.probe
    app.renderer.passes, own.frames = tonumber(os.getenv("PASSES") or "4"), own.frames + 1
    own.held = ui.held()
    app.touched = core.clock() -- keeps frames coming
    function app.is_stale()
      local wanted = os.remove(folder .. "/hurry")
        or not session:is_behind() and core.stat(folder .. "/question")
      return wanted or getmetatable(app).is_stale(app)
    end
    local behind = session:is_behind()
      or app.opening
      or app.settling > 0
      or session.watch:changed() ~= nil
    put("state", {
      frames = own.frames,
      behind = behind and true,
      finished = not behind and app.renderer.progress == 1,
      failure = session.failure or app.plugins.failure,
      kind = session.kind,
      step = app.step.name,
      runs = session.runs,
      frame = session.frame,
      boxes = ui.boxes,
    })
    ui.boxes = {}
    local file = not behind and io.open(folder .. "/question", "rb")
    if file then
      answer(app, file:read("*a"))
      file:close()
      os.remove(folder .. "/question")
    end
  end,
}
