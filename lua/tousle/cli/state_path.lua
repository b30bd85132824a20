-- Where the command keeps what it remembers between runs, such as the REPL's history.

local paths = require "tousle.paths"
local platform = require "tousle.system.platform"

---@param name string of a file
---@return string? its path, if the user has a home
return function(name)
  local folder = os.getenv("XDG_STATE_HOME") or platform.state()
  return folder and paths.tidy(folder) .. "/tousle/" .. name
end
