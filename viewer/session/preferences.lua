-- What the window remembers between runs: the sizes of its panels, and what was opened lately.

local core = require "tousle.native"
local json = require "tousle.io.json"
local project = require "tousle.cli.project"
local state_path = require "tousle.cli.state_path"
local util = require "tousle.util"

---@class viewer.Preferences
---@field sizes table<string, number> of panels, in points
---@field recent string[] scripts, the latest first
---@field private path? string
local Preferences = {}
Preferences.__index = Preferences

local MOST_RECENT = 8

---Nothing of the user's work is in this file, so a failure to write it is passed over.
function Preferences:save()
  local text = json.encode { sizes = self.sizes, recent = self.recent }
  if self.path then pcall(project.write, self.path, text .. "\n") end
end

---@param script string
function Preferences:remember(script)
  local recent = { core.real_path(script) }
  for _, other in ipairs(self.recent) do
    recent[#recent + 1] = other ~= recent[1] and #recent < MOST_RECENT and other or nil
  end
  self.recent = recent
  self:save()
end

---@param kept boolean false for a screenshot, which neither depends on the file nor changes it
---@return viewer.Preferences
return function(kept)
  local self = { path = kept and state_path("viewer.json") or nil, sizes = {}, recent = {} }
  pcall(function()
    local stored = json.decode(project.text(self.path))
    for name, size in pairs(stored.sizes) do
      self.sizes[name] = type(name) == "string" and util.is_finite(size) and size or nil
    end
    for _, script in ipairs(stored.recent) do
      self.recent[#self.recent + 1] = core.stat(script) == "file" and script or nil
    end
  end)
  return setmetatable(self, Preferences)
end
