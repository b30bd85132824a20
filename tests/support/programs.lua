-- Running programs from lists of words, alike on every system.

local core = require "tousle.native"
local platform = require "tousle.system.platform"

local programs = {}

-- Each starts a program with more variables, its errors going to a file, and its input ended.
local launch = {}

function launch.posix(words, options, errors)
  local input = platform.temporary()
  local file = assert(io.open(input, "wb"))
  file:write(options.input or "")
  file:close()
  local all = { "/bin/sh", "-c", 'exec < "$0" 2> "$1"; shift; exec env "$@"', input, errors }
  for name, value in pairs(options.env or {}) do
    all[#all + 1] = name .. "=" .. value
  end
  for _, word in ipairs(words) do
    all[#all + 1] = word
  end
  return core.spawn(all, options.folder), input
end

function launch.windows(words, options, errors)
  local windows, before = require "windows", {} -- from tests/windows/interpreter_windows.c
  for name, value in pairs(options.env or {}) do
    before[name] = os.getenv(name) or false
    windows.set_variable(name, value)
  end
  windows.send_errors_to(errors)
  local ok, child = pcall(core.spawn, words, options.folder)
  windows.send_errors_to()
  for name, value in pairs(before) do
    windows.set_variable(name, value or nil)
  end
  assert(ok, child)
  child:send(options.input or "")
  windows.end_input(child)
  return child
end

local Program = {}
Program.__index = Program

-- Takes its output for up to some seconds, and returns whether that has ended.
function Program:ends_within(seconds)
  local deadline = core.clock() + seconds
  while not self.ended do
    if core.poll({ self.child }, math.max(math.min(deadline - core.clock(), 1), 0)) then
      local chunk = self.child:receive()
      self.chunks[#self.chunks + 1], self.ended = chunk, not chunk
    elseif core.clock() >= deadline then
      return false
    end
  end
  return true
end

function Program:result(status)
  local file = assert(io.open(self.errors, "rb"))
  local errors = file:read("*a")
  file:close()
  for _, path in ipairs { self.errors, self.input } do
    os.remove(path)
  end
  return status, table.concat(self.chunks), errors
end

-- These return its status, its standard output and its standard error.
function Program:finish()
  self:ends_within(math.huge)
  return self:result(self.child:close())
end

function Program:interrupt()
  return self:result(self.child:stop())
end

function Program:kill()
  return self:result(self.child:stop(true))
end

programs.KILLED = -9

-- `options` may have the `folder` to run in, `env` for more variables, and `input` as text.
function programs.start(words, options)
  local self = setmetatable({ errors = platform.temporary(), chunks = {} }, Program)
  self.child, self.input = launch[platform.name](words, options or {}, self.errors)
  return self
end

return programs
