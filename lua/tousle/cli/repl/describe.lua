-- How the REPL prints values, and its help.

local manual = require "tousle.help.manual"
local op = require "tousle.graph.op"
local readings = require "tousle.graph.readings"
local style = require "tousle.groom.style"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local describe = {}

local MOST_MEMBERS, DEEPEST, WIDTH = 40, 3, 80

---@param metres number
---@return string
local function length(metres)
  if metres >= 1 then return ("%.3g m"):format(metres) end
  return metres >= 0.01 and ("%.3g cm"):format(100 * metres) or ("%.3g mm"):format(1000 * metres)
end

---@type table<string, fun(stats: table): string>
local FACTS = {
  hair = function(stats)
    local text = ("%s strands, %s points"):format(
      util.thousands(stats.strands),
      util.thousands(stats.points)
    )
    if stats.strands == 0 then return text end
    text = ("%s, %s to %s long"):format(text, length(stats.length.min), length(stats.length.max))
    return text .. (#stats.attributes > 0 and "; " .. table.concat(stats.attributes, ", ") or "")
  end,
  mesh = function(stats)
    local size = util.map(stats.bounds.max, function(high, axis)
      return length(high - stats.bounds.min[axis])
    end)
    local text = "%s vertices, %s faces, %s"
    return text:format(
      util.thousands(stats.positions),
      util.thousands(stats.faces),
      table.concat(size, " x ")
    )
  end,
  scalp = function(stats)
    return ("%.0f cm2 on %s triangles"):format(1e4 * stats.area, util.thousands(stats.triangles))
  end,
  image = function(stats)
    return ("%d x %d, %d channels"):format(stats.width, stats.height, stats.channels)
  end,
  cards = function(stats)
    return util.thousands(stats.triangles) .. " triangles"
  end,
}

---A value in a line or a few. Hair and meshes are evaluated, unless they are inside a table.
---@param value any
---@param depth? integer
---@return string
function describe.value(value, depth)
  depth = depth or 0
  if type(value) == "number" then return ("%.10g"):format(value) end
  if type(value) == "string" then return depth > 0 and ("%q"):format(value) or value end
  local facts = depth == 0 and values.is_value(value) and FACTS[value._node.type]
  if facts then return ("%s: %s"):format(tostring(value), facts(value:stats())) end
  if type(value) ~= "table" or rawget(getmetatable(value) or {}, "__tostring") then
    return tostring(value)
  end
  if depth >= DEEPEST then return "{ ... }" end
  local parts, keys = {}, util.sorted_keys(value)
  for index = 1, math.min(#keys, MOST_MEMBERS) do
    local key = keys[index]
    local name = type(key) == "string" and key or "[" .. tostring(key) .. "]"
    parts[index] = (key == index and "" or name .. " = ") .. describe.value(value[key], depth + 1)
  end
  if #keys > MOST_MEMBERS then parts[#parts + 1] = ("... %d more"):format(#keys - MOST_MEMBERS) end
  local line = table.concat(parts, ", ")
  if #line + 2 * depth < WIDTH - 16 then return #parts > 0 and "{ " .. line .. " }" or "{}" end
  local indent = "\n" .. ("  "):rep(depth)
  return "{" .. indent .. "  " .. table.concat(parts, "," .. indent .. "  ") .. "," .. indent .. "}"
end

local INTRODUCTION = [[
Type Lua. `tousle`, `field`, `cm` and `mm` are ready, and `_` is the last result.
  head = tousle.mannequin()
  hair = tousle.styles.bob(head).hair
  show { head, hair }     opens a viewer, or updates it
  help(curl)              describes an operator; Tab completes names and options
Ctrl-C stops the work in hand, and `exit` or Ctrl-D leaves.]]

describe.columns = manual.filled

---The names of the operators and readings of a type of value, or of all.
---@param kind? string
---@return string[]
function describe.methods(kind)
  local names = {}
  for _, list in ipairs { op.all, readings.all } do
    for _, method in
      ipairs(list --[[@as table[] ]])
    do
      local takes = method.type or method.inputs[1]
      names[method.name] = (not kind or takes == kind or takes == "any") or names[method.name]
    end
  end
  return util.sorted_keys(names)
end

---@param topic any an operator or its name, a style, a value, or nothing
---@return string
function describe.help(topic)
  if topic == nil then
    return INTRODUCTION .. "\n\nOperators:\n" .. describe.columns(describe.methods())
  end
  if values.is_value(topic) then
    return ("%s takes:\n%s"):format(
      tostring(topic),
      describe.columns(describe.methods(topic._node.type))
    )
  end
  local name = (style.declared[topic] or {}).name or topic
  for _, operator in ipairs(op.all) do
    if operator.call == topic then name = operator.name end
  end
  local text, complaint = manual.help(tostring(name))
  return text or complaint --[[@as string]]
end

return describe
