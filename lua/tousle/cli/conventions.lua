-- The command-line options that give a file's unit and axes.

local cli = require "tousle.cli"
local op = require "tousle.graph.op"
local space = require "tousle.io.space"

local conventions = {}

local SPACE = {
  { "unit", "unit: m, dm, cm, mm, in, or metres per unit" },
  { "up", "up axis, like z" },
  { "facing", "forward axis, like --%sfacing=-y" },
  { "handed", "handedness: right or left" },
}

---@param parser table
---@param prefix string
---@param whose string
function conventions.declare(parser, prefix, whose)
  for _, entry in ipairs(SPACE) do
    parser:option("--" .. prefix .. entry[1], ("%s %s."):format(whose, entry[2]:format(prefix)))
  end
end

---@param args table
---@param prefix string
---@return tousle.Convention
function conventions.read(args, prefix)
  local convention = {}
  for _, entry in ipairs(SPACE) do
    local name = entry[1]
    local given = args[prefix:gsub("-", "_") .. name]
    if given then
      local ok, checked = pcall(op.check_one, space[name], given, "--" .. prefix .. name, {})
      if not ok then cli.wrong_usage("%s", checked) end
      convention[name] = checked
    end
  end
  return convention
end

return conventions
