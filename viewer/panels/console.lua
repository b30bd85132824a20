-- A Lua prompt that sees the script's variables.

local complete = require "tousle.cli.repl.complete"
local scope = require "tousle.cli.repl.scope"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui

local COLORS =
  { input = theme.dim, output = theme.text, error = theme.bad, warning = theme.warning }

---@param app viewer.App
---@return table
local function memory(app)
  local own, session = app:memory("console"), app.session
  own.text, own.history = own.text or "", own.history or {}
  own.scope = own.scope
    or session.scope
    or scope.new(function(text)
      session:say(text)
    end, function(scene)
      session:show(scene)
      session:refresh()
    end, function()
      return session.variables
    end)
  return own
end

---@param app viewer.App
local function toggle(app)
  local own = app:memory("console")
  own.open, own.focus = not own.open, true
end

---@param session viewer.Session
---@param own table
---@param key string
---@param line string
---@return string?
local function on_key(session, own, key, line)
  if key == "tab" then
    local addition, choices = complete(line, own.scope)
    if addition == "" and #choices > 1 then session:say(table.concat(choices, "  "), "input") end
    return line .. addition
  end
  own.back = math.max(0, math.min((own.back or 0) + (key == "up" and 1 or -1), #own.history))
  return own.history[#own.history + 1 - own.back] or ""
end

---@type viewer.Panel
return {
  side = "bottom",
  order = 20,
  height = 190,
  shown = function(app)
    return app:memory("console").open
  end,
  keys = { { "f2", "Console", toggle }, { "`", false, toggle } },
  draw = function(app)
    local session, own = app.session, memory(app)
    ui.font("mono")
    ui.child("log", 0, -28)
    for _, entry in ipairs(session.log) do
      ui.text(entry.text, COLORS[entry.kind], true)
    end
    if own.said ~= session.said then ui.scroll_here(1) end
    own.said = session.said
    ui.end_child()
    ui.width(-1)
    if own.focus then ui.focus() end
    local text, entered = ui.input(
      "##line",
      own.text,
      "Lua, with the script's variables",
      function(key, line)
        return on_key(session, own, key, line)
      end
    )
    ui.font()
    own.text, own.focus = entered and "" or text:gsub("^`", ""), entered
    if not entered or not text:find("%S") then return end
    own.history[#own.history + 1], own.back = text, 0
    session:say("> " .. text, "input")
    session:ask(function()
      local chunk, message = scope.compile(text, own.scope)
      if not chunk then error(message, 0) end
      scope.run(chunk, own.scope)
    end)
  end,
}
