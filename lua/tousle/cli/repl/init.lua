-- The REPL. Each input runs as a task, so that Ctrl-C can drop it and a viewer can go on drawing.

local complete = require "tousle.cli.repl.complete"
local core = require "tousle.native"
local describe = require "tousle.cli.repl.describe"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local progress = require "tousle.cli.progress"
local replay = require "tousle.edits.replay"
local scope = require "tousle.cli.repl.scope"
local state_path = require "tousle.cli.state_path"
local task = require "tousle.graph.task"
local viewing = require "tousle.cli.viewing"

local repl = {}

local app ---@type viewer.App?
local variables ---@type table
local calls = replay.new("", {}) -- for the viewer's graph

---@param text string
local function write(text)
  progress.clear()
  if app and app.session.kind == "errand" then return app.session:say(text) end
  io.stdout:write(text, "\n")
  io.stdout:flush()
end

---@param scene any
local function show(scene)
  local session = app and app.session or viewing("session")(nil, {})
  session:show(scene, calls)
  session:refresh()
  session.scope, app = variables, app or viewing("app")(session, {})
end

---Gives the viewer a turn, if there is one.
---@param turn fun(app: viewer.App): boolean returns false if the window has been closed
---@return boolean whether it is still open
local function attend(turn)
  if not app then return false end
  local ok, open = pcall(turn, app)
  if ok and open then return true end
  app:close()
  app = nil
  if not ok then io.stderr:write("\n", tostring(open), "\n") end
  return false
end

---@param chunk function
---@return boolean ok
local function evaluate(chunk)
  local stopped, attended = false, core.clock()
  local job = task.start(function()
    scope.run(chunk, variables)
  end)
  local function check()
    if not stopped and core.interrupted() then
      stopped = true
      job:watch(check, 1) -- so that no pcall of the user's can go on
    end
    if stopped then error("interrupted", 0) end
    if core.clock() - attended < 0.05 then return end
    attend(function(own)
      return own:attend(0)
    end)
    attended = core.clock()
  end
  core.interrupted()
  job:watch(check)
  calls:start()
  local ok, message = pcall(function()
    while not job:step(0.05) do
      check()
      if task.on_progress then task.on_progress(job:progress()) end
    end
  end)
  job:cancel()
  op.abandon()
  if task.on_progress then task.on_progress() end
  if not ok then io.stderr:write(stopped and "interrupted" or errors.explain(message), "\n") end
  return ok
end

---@return string?
local function history_path()
  local path = state_path("history")
  if path and not core.stat(path) then core.write_text({ path = path, text = "" }):finish() end
  return path
end

---@return fun(prompt: string, so_far: string): string|false|nil
local function terminal()
  local history = history_path()
  core.open_prompt(history)
  write(
    ("Tousle %s. Type help for a start, or run 'tousle view' for the window."):format(core.version)
  )
  return function(prompt, so_far)
    local line = core.read_line(prompt, function(typed)
      if not typed:find("%S") then return "  " end
      local addition, choices = complete(so_far .. typed, variables)
      return addition, addition == "" and #choices > 1 and describe.columns(choices) or nil
    end, function()
      return attend(function(own)
        return own:tick()
      end)
    end)
    if not line then write("") end
    if line and line:find("%S") then core.remember_line(line, history) end
    return line
  end
end

---@param line string
---@return boolean
local function asks_to_leave(line)
  local word = line:gsub("%(%s*%)", ""):match("^%s*(%a+)%s*$")
  return (word == "exit" or word == "quit") and variables[word] == nil
end

---Reads and runs input until it ends. Returns false if that came from a file or pipe and some failed.
---@return boolean
function repl.run()
  local interactive = core.is_terminal(0) and core.is_terminal(1)
  local read = interactive and terminal() or function()
    return io.stdin:read("*l")
  end
  variables = scope.new(write, show)
  local text, failed = "", false
  while true do
    local line = read(text == "" and "> " or "  ", text)
    if text == "" and (line == nil or line and asks_to_leave(line)) then break end
    text = line == false and "" or text .. (line or "") .. "\n"
    local chunk, message, unfinished = scope.compile(text, variables)
    if chunk then
      text, failed = "", not evaluate(chunk) or failed
    elseif not unfinished or line == nil then
      text, failed = "", true
      io.stderr:write(message, "\n")
    end
  end
  if app then app:close() end
  return interactive or not failed
end

return repl
