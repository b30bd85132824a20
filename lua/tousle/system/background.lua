-- The `tousle` command, run in another process and looked in on without waiting for it.

local core = require "tousle.native"
local util = require "tousle.util"

local background = {}

---@class tousle.Background
---@field lines string[] what it has printed, apart from its progress
---@field fraction number of the work in hand
---@field label string what that is
---@field status? integer once it has ended
---@field stopped? boolean it was ended by `stop`
---@field private child any
---@field private rest string the start of a line
local Background = {}
Background.__index = Background

---Takes what it has printed. Returns whether it is still running.
---@return boolean
function Background:attend()
  while not self.status and core.poll({ self.child }, 0) do
    local chunk = self.child:receive()
    local whole, rest = ("\n" .. self.rest .. (chunk or "\n")):match("^(.*\n)(.*)$")
    for line in whole:gmatch("[^\r\n]+") do
      local fraction, label = line:match("^progress (%d%.%d+) (.*)$")
      self.fraction, self.label = tonumber(fraction or "") or self.fraction, label or self.label
      self.lines[#self.lines + 1] = not fraction and line or nil
    end
    self.rest, self.status = rest, not chunk and self.child:close() or nil
  end
  return not self.status
end

---Asks it to end, and waits while it clears away its unfinished files.
function Background:stop()
  if not self:attend() then return end
  self.status, self.stopped = self.child:stop(), true
end

---@param words string[] what would follow `tousle` on a command line
---@return tousle.Background
function background.start(words)
  local command = { core.program(), "--progress", util.unpack(words) }
  local made = { child = core.spawn(command, nil, true), lines = {}, rest = "" }
  made.fraction, made.label = 0, ""
  return setmetatable(made, Background)
end

return background
