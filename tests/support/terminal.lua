-- Runs the REPL on a pseudo-terminal, which util-linux's `script` provides.

local core = require "tousle.native"
local support = require "support"

local Terminal = {}
Terminal.__index = Terminal

local PATIENCE = 60

-- Types some keys, and returns what was printed up to a pattern.
function Terminal:send(keys, pattern)
  self.input:write(keys)
  self.input:flush()
  local deadline = core.clock() + PATIENCE
  repeat
    local file = io.open(self.log, "rb")
    local text = file and file:read("*a"):sub(self.seen + 1) or ""
    if file then file:close() end
    local _, finish = text:find(pattern)
    if finish then
      self.seen = self.seen + finish
      return text:sub(1, finish)
    end
    assert(core.clock() < deadline, ("expected '%s' in: %s"):format(pattern, text))
    os.execute("sleep 0.02")
  until false
end

-- Enters a line, and returns what was printed before the next prompt.
function Terminal:enter(line)
  return (self:send(line .. "\r", "\n> "):gsub("\r", ""):match("\n(.-)\n?> $"))
end

-- Leaves with Ctrl-D, after some keys that give an empty line.
function Terminal:close(keys)
  if io.type(self.input) ~= "file" then return end
  self.input:write(keys or "\21", "\4")
  return self.input:close()
end

-- `home` is where it keeps its history. Another `program` may be given, with its `prompt`.
return function(home, environment, program, prompt)
  local log = support.folder() .. "/terminal"
  local command = ("%s XDG_STATE_HOME=%s TERM=vt100 SHELL=/bin/sh timeout 120 script -qefc %s /dev/null >%s"):format(
    environment or "",
    support.quote(home),
    support.quote("stty cols 200; exec " .. (program or support.quote(support.command))),
    support.quote(log)
  )
  local self =
    setmetatable({ input = assert(io.popen(command, "w")), log = log, seen = 0 }, Terminal)
  self:send("", prompt or "\n> ")
  return self
end
