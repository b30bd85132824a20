-- Paths into a call's options, as a side file writes them: "air.drag", "grabs.2.center", or
-- "weight.ball#2.radius" for the second ball of a field. Options are copied, and never changed.

local field = require "tousle.field"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

local option_path = {}

---The balls in a field, each once, in the order in which they are written.
---@param root tousle.Field
---@return tousle.Field[]
function option_path.balls(root)
  local found, seen = {}, {}
  local function visit(term)
    if not term or seen[term] then return end
    seen[term], found[#found + 1] = true, term.kind == "ball" and term or nil
    visit(term.a)
    visit(term.b)
  end
  visit(root)
  return found
end

---@param root tousle.Field
---@param key string
---@return tousle.Field?
local function ball_at(root, key)
  return option_path.balls(root)[key == "ball" and 1 or tonumber(key:match("^ball#(%d+)$") or "")]
end

---Whether a value is a list, and not one item that stands for a list of one.
---@param value any
---@return boolean
function option_path.is_list(value)
  return util.is_plain(value) and (#value > 0 or not next(value))
end

---@param value any
---@param key string
---@return any
local function member(value, key)
  if key:find("^%d+$") then
    return (option_path.is_list(value) and value or { value })[tonumber(key)]
  elseif terms.is_field(value) then
    local ball = ball_at(value, key)
    local per = ball and ball.per_point and "point" or "strand"
    return ball and { center = ball.numbers[1], radius = ball.numbers[2], per = per }
  elseif util.is_plain(value) then
    return value[key]
  end
end

---@param options any
---@param path string
---@return any
function option_path.get(options, path)
  for key in path:gmatch("[^.]+") do
    options = member(options, key)
  end
  return options
end

---@param root tousle.Field
---@param copies table<tousle.Field, tousle.Field> the terms to replace; it gains the others
---@return tousle.Field
local function replaced(root, copies)
  if not copies[root] then
    local copy = util.merge(root)
    copy.a, copy.b = root.a and replaced(root.a, copies), root.b and replaced(root.b, copies)
    copies[root] = terms.new(copy)
  end
  return copies[root]
end

---@param options any
---@param path string
---@param value any
---@return any a copy with that value at the path
function option_path.with(options, path, value)
  local key, rest = path:match("^([^.]*)%.?(.*)$")
  if rest ~= "" then value = option_path.with(member(options, key), rest, value) end
  local ball = terms.is_field(options) and ball_at(options, key)
  if ball then return replaced(options, { [ball] = field.ball(value) }) end
  local index = key:find("^%d+$") and tonumber(key)
  if index and not option_path.is_list(options) then return value end
  local copy = util.is_plain(options) and util.merge(options) or {}
  copy[index or key] = value
  return copy
end

---The option that a path names. If it leads on inside one, this is that, and then true.
---@param declared? tousle.Option[]
---@param path string
---@return tousle.Option?
---@return boolean?
function option_path.declaration(declared, path)
  local key, rest = path:match("^([^.]*)%.?(.*)$")
  for _, option in ipairs(declared or {}) do
    if option.name == key then
      if rest == "" or not option.options then return option, rest ~= "" end
      return option_path.declaration(option.options, rest)
    end
  end
end

return option_path
