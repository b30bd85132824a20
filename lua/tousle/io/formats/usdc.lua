-- Binary USD, through usdcat.

local usda = require "tousle.io.formats.usda"
local usdcat = require "tousle.io.usdcat"

---@param file tousle.File
---@param take tousle.Take
local function stream(file, take)
  usdcat.pack(file, function(text)
    usda.stream[take.node.type](text, take)
  end)
end

---@type tousle.Format
return {
  open = usda.open,
  stream = { hair = stream, mesh = stream },
  velocities = true,
  cubic = true,
}
