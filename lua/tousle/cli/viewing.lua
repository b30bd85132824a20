-- Loads modules of the viewer, which lives beside the library and is loaded only on demand.

local paths = require "tousle.paths"

---@param name string a module of the viewer's, such as "app"
---@return any
return function(name)
  local entry = ("%s/?.lua;%s/?/init.lua;"):format(paths.root, paths.root)
  if not package.path:find(entry, 1, true) then package.path = entry .. package.path end
  return (require("viewer." .. name))
end
