-- Channels are arithmetic over named game state, such as `linear_speed * (1 - airborne) * 0.1`.
-- They are parsed and never run as code, so the same text can go into an engine's script.

local errors = require "tousle.errors"

local expression = {}

local MOST_LENGTH = 400

local OPERATIONS = {
  ["+"] = function(a, b)
    return a + b
  end,
  ["-"] = function(a, b)
    return a - b
  end,
  ["*"] = function(a, b)
    return a * b
  end,
  ["/"] = function(a, b)
    return a / b
  end,
  min = math.min,
  max = math.max,
  abs = math.abs,
}
local ARGUMENTS = { min = 2, max = 2, abs = 1 }

---@alias tousle.Expression number|string|table a constant, a name, or an operation and its operands

---@param text string
---@param path string the option's name
---@param place tousle.Place
---@return tousle.Expression tree
---@return table<string, boolean> names the state that it reads
function expression.parse(text, path, place)
  if #text > MOST_LENGTH then
    errors.raise(place, "'%s' may be up to %d characters long", path, MOST_LENGTH)
  end
  local at, names = 1, {}
  ---@type fun(): tousle.Expression
  local sum
  local function take(pattern)
    local token, after = text:match("^%s*(" .. pattern .. ")()", at)
    at = after or at
    return token
  end
  ---@return any
  local function need(pattern, what)
    return take(pattern) or errors.raise(place, "'%s' needs %s at character %d", path, what, at)
  end
  local function operand()
    if take("%-") then return { "-", 0.0, operand() } end
    if take("%(") then return (sum()), need("%)", "a closing bracket") end
    local number = take("%d*%.?%d+[eE][-+]?%d%d?") or take("%d*%.?%d+")
    if number then return tonumber(number) + 0.0 end
    local name = need("%a[%w_]*", "a number, a name or a bracket")
    if not ARGUMENTS[name] then
      names[name] = true
      return name
    end
    local call = { name }
    for index = 1, ARGUMENTS[name] do
      need(index == 1 and "%(" or ",", index == 1 and "a bracket" or "a comma")
      call[index + 1] = sum()
    end
    return call, need("%)", "a closing bracket")
  end
  local function chain(signs, part)
    local tree, sign = part(), take(signs)
    while sign do
      tree = { sign, tree, (part()) }
      sign = take(signs)
    end
    return tree
  end
  function sum()
    return chain("[-+]", function()
      return chain("[*/]", operand)
    end)
  end
  local tree = sum()
  need("%s*%f[%z]", "one of + - * /")
  if at <= #text then errors.raise(place, "'%s' has a stray character at %d", path, at) end
  return tree, names
end

---@param tree tousle.Expression
---@param state table<string, number>
---@return number
function expression.value(tree, state)
  if type(tree) ~= "table" then
    return state[tree] or tree --[[@as number]]
  end
  local first = expression.value(tree[2], state)
  if not tree[3] then return OPERATIONS[tree[1]](first) end
  return OPERATIONS[tree[1]](first, expression.value(tree[3], state))
end

---The text for another language. Its formats take a number, a name, and a function's name.
---@param tree tousle.Expression
---@param dialect { number: string, name: string, call: fun(name: string): string }
---@return string
function expression.write(tree, dialect)
  if type(tree) == "string" then return dialect.name:format(tree) end
  if type(tree) == "number" then
    local digits = ("%.9g"):format(tree)
    return dialect.number:format(digits:find("[.e]") and digits or digits .. ".0")
  end
  local parts =
    { expression.write(tree[2], dialect), tree[3] and expression.write(tree[3], dialect) }
  if ARGUMENTS[tree[1]] then
    return ("%s(%s)"):format(dialect.call(tree[1]), table.concat(parts, ", "))
  end
  return ("(%s %s %s)"):format(parts[1], tree[1], parts[2])
end

return expression
