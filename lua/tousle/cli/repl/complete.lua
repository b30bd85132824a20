-- Completes variables, members, operators, their options, the words that an option takes, and paths.
-- It looks names up, and never runs what was typed.

local core = require "tousle.native"
local describe = require "tousle.cli.repl.describe"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local scope = require "tousle.cli.repl.scope"
local style = require "tousle.groom.style"
local util = require "tousle.util"
local values = require "tousle.graph.values"

---The value of the dotted name that a text ends with.
---@param text string
---@param variables table
---@return any
local function look_up(text, variables)
  local value, path = variables, text:match("[%a_][%w_.]*$")
  for name in (path or ""):gmatch("[^.]+") do
    local ok, member = pcall(function()
      return value[name]
    end)
    if not ok then return nil end
    value = member
  end
  return path and value
end

---@param list? { name: string }[]
---@param name? string
---@return any
local function named(list, name)
  for _, item in ipairs(list or {}) do
    if item.name == name then return item end
  end
end

---The type of the value that a text ends with: a variable's, or that of a call of an operator.
---@param text string
---@param variables table
---@return string?
local function type_of(text, variables)
  local call = text:match("^(.-)%s*%b{}%s*$")
    or text:match("^(.-)%s*%b()%s*$")
    or text:match('^(.-)%s*"[^"]*"%s*$')
  local operator = call and named(op.all, call:match("[%w_]+$"))
  if operator then return operator.output ~= "any" and operator.output or "hair" end
  local value = look_up(text:match("^(.-)%s*$"), variables)
  return values.is_value(value) and value._node.type or nil
end

---The options that belong in the innermost open table of a text.
---@param text string
---@param variables table
---@return tousle.Option[]?
local function options_at(text, variables)
  local head = text:gsub("%b{}", ""):match("^(.*){[^{]*$")
  if not head then return nil end
  local group = head:match("([%w_]+)%s*=%s*$")
  if group then return (named(options_at(head, variables), group) or {}).options end
  local callee = head:gsub("%b()", ""):match("([%w_.]+)%s*%([^(]*$")
  local declared = callee and style.declared[look_up(callee, variables) or false]
  return (named(op.all, head:match("([%w_]+)%s*%(?%s*$")) or declared or {}).options
end

---If a line ends inside quotes: the text before them, the quote, and what follows it.
---@param line string
---@return string?
---@return string
---@return string
local function open_string(line)
  local at = line:find("[\"']")
  while at do
    local quote = line:sub(at, at)
    local closing = line:find(quote, at + 1, true)
    if not closing then return line:sub(1, at - 1), quote, line:sub(at + 1) end
    at = line:find("[\"']", closing + 1)
  end
  return nil, "", ""
end

---@param before string the text in front of the quotes
---@param inside string
---@param variables table
---@return string[] names
---@return string word what has been typed of one
local function in_quotes(before, inside, variables)
  if before:find("help%s*%(?%s*$") then return describe.methods(), inside end
  local option = named(options_at(before, variables), before:match("([%w_]+)%s*=%s*$"))
  if option and option.choices then return option.choices, inside end
  local folder, word = paths.tidy(inside):match("^(.-)([^/]*)$")
  local names = {}
  for _, name in ipairs(core.list(folder == "" and "." or folder)) do
    if name:sub(1, #word) == word and (word ~= "" or name:sub(1, 1) ~= ".") then
      names[#names + 1] = name .. (core.stat(folder .. name) == "file" and "" or "/")
    end
  end
  table.sort(names)
  return names, word
end

---@param before string the text in front of the word
---@param variables table
---@return any[] names
---@return string? suffix for one that is complete
local function candidates(before, variables)
  local options = options_at(before, variables)
  if before:find(":$") then return describe.methods(type_of(before:sub(1, -2), variables)) end
  if before:find("help%s*%(?%s*$") then return describe.methods() end
  if before:find("%.$") then
    local owner = look_up(before:sub(1, -2), variables)
    return type(owner) == "table" and not values.is_value(owner) and util.sorted_keys(owner) or {}
  end
  if not (options and before:find("[{,;]%s*$")) then return scope.names(variables) end
  return util.map(options, function(option)
    return option.name
  end), " = "
end

---@param line string up to the cursor
---@param variables table
---@return string addition what all the choices would add
---@return string[] choices
return function(line, variables)
  local before, suffix, word = open_string(line)
  local names
  if before then
    names, word = in_quotes(before, word, variables)
  else
    before, word = line:match("^(.-)([%w_]*)$")
    names, suffix = candidates(before, variables)
  end
  local choices, common = {}, nil
  for _, name in ipairs(names) do
    if type(name) == "string" and name:sub(1, #word) == word then
      choices[#choices + 1], common = name, common or name
      while name:sub(1, #common) ~= common do
        common = common:sub(1, -2)
      end
    end
  end
  local is_whole = #choices == 1 and not choices[1]:find("/$")
  return (common or word):sub(#word + 1) .. (is_whole and suffix or ""), choices
end
