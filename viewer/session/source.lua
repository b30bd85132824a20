-- Runs a script for the viewer: without its saves and renders, and noting its local variables.

local formats = require "tousle.io.formats"
local paths = require "tousle.paths"
local runner = require "tousle.script.runner"
local script = require "tousle.script"
local values = require "tousle.graph.values"

local source = {}

---The lines from the script's last `return` on, by which time its variables have their values.
---@param path string
---@return table<integer, boolean>
local function last_lines(path)
  local file, lines, number, from = io.open(path, "rb"), {}, 0, nil
  if not file then return lines end
  for line in (file:read("*a") or ""):gmatch("([^\n]*)\n?") do
    number = number + 1
    if line:find("^return%f[%W]") then from = number end
    if line:find("^%s*[^%s-]") then lines = { [number] = true } end
  end
  file:close()
  for line = from or number + 1, number do
    lines[line] = true
  end
  return lines
end

---Adds to the hook of the running task, so as to copy the script's variables as it ends.
---@param path string
---@param variables table
---@param replay tousle.Replay
---@return function undo
local function catch_variables(path, variables, replay)
  local check, mask, count = debug.gethook()
  local wanted = last_lines(path)
  local function hook(event, line)
    if event ~= "line" then return check and check() end
    local frame = wanted[line] and debug.getinfo(2, "Sf")
    if not frame or frame.what ~= "main" or frame.source ~= "@" .. path then return end
    for index = 1, 250 do
      local name, value = debug.getlocal(2, index)
      if not name then break end
      if name:find("^_*%a") then variables[name] = value end
    end
    setmetatable(variables, { __index = select(2, debug.getupvalue(frame.func, 1)) or _G })
  end
  debug.sethook(hook, "l", count)
  -- A hook on every line would slow operators' calls several times over.
  function replay.on_call()
    local _, own = debug.gethook()
    debug.sethook(hook, "", count)
    return function()
      debug.sethook(hook, own, count)
      if check then check() end -- since its count has started again
    end
  end
  return function()
    replay.on_call = nil
    debug.sethook(check --[[@as function]], mask, count)
  end
end

---@param path string a script, or any file that Tousle reads
---@param arguments table<string, string>
---@param replay tousle.Replay
---@param draft? tousle.Setup how to read a character
---@return any scene
---@return table variables
function source.run(path, arguments, replay, draft)
  local variables = setmetatable({}, { __index = _G })
  if paths.extension(path) ~= "lua" then
    replay:start()
    local value = draft and formats.mesh(path, draft.read) or formats.load(path)
    if draft and draft.bare then value = value:bare {} end
    replay:finish()
    variables[value._node.type] = value
    return value, variables
  end
  script.diverted = {}
  local undo = catch_variables(path, variables, replay)
  local scene = runner.run(path, arguments, replay)
  undo()
  local skipped = script.diverted or {}
  script.diverted = nil
  if scene ~= nil then return scene, variables end
  -- A script that only saves or renders shows what it would have written.
  local last = skipped[#skipped]
  return (values.is_value(last) and #skipped > 1) and skipped or last or {}, variables
end

return source
