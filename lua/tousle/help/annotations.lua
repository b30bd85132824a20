-- The reference as annotations, from which the Lua language server completes calls and options.

local manual = require "tousle.help.manual"
local util = require "tousle.util"

local LUA_TYPES = {
  number = "number",
  integer = "integer",
  boolean = "boolean",
  string = "string",
  vector = "number[]",
  group = "table",
}

local PREAMBLE = [[
---@meta tousle

-- A name that is not declared here is reported. Declare an operator of your own beside it:
--   ---@class tousle.hair
--   ---@field sag fun(self: tousle.hair, options?: table): tousle.hair

---@class tousle
local tousle = { field = {}, op = {}, rigs = {}, styles = {} }

---@class tousle.a_field
---@operator add(any): tousle.a_field
---@operator sub(any): tousle.a_field
---@operator mul(any): tousle.a_field
---@operator div(any): tousle.a_field
---@operator pow(any): tousle.a_field
---@operator unm: tousle.a_field
local a_field = {}

---@class tousle.value
local value = {}

-- The library's own name for it, which copies of shipped scripts use.
---@alias tousle.Value any]]

---The result of a call that is not an operator's, by the section of the reference.
local RESULTS = {
  Fields = "tousle.a_field",
  Rigs = "tousle.hair",
  Styles = "{ guides: tousle.hair, hair: tousle.hair }",
}

---@param option tousle.Option
---@return string
local function member(option)
  local kind = option.choices and '"' .. table.concat(option.choices, '"|"') .. '"'
    or LUA_TYPES[option.type]
    or "any"
  return ("---@field %s? %s%s%s%s %s"):format(
    option.name,
    kind,
    option.field and "|tousle.a_field" or "",
    (option.field or option.animated) and "|table|function" or "",
    (option.optional or option.type == "group") and "|boolean" or "",
    option.doc or ""
  )
end

---@return string
return function()
  local lines, declared = { PREAMBLE }, { value = true, a_field = true }
  local described = {}
  local function add(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  local function class(kind)
    if not declared[kind] then
      add("\n---@class tousle.%s: tousle.value\nlocal %s = {}", kind, kind)
    end
    declared[kind] = true
    return "tousle." .. kind
  end

  local function describe(topic)
    local name, call = topic.usage:gsub("^field%.", "tousle.field."):match("^([%w_.:]+) ?(.*)")
    local subject, operator = name:match("^(.*):"), topic.operator
    if subject then class(subject) end
    described[name:match("^tousle%.([%w_]+)") or ""] = true
    local result = operator and operator.output ~= "any" and class(operator.output)
      or RESULTS[topic.section]
    local options = name:gsub("^tousle%.", ""):gsub(":", ".")
    if topic.options then
      add("\n---@class tousle.options.%s\n---@field [integer] any", options)
      if operator then add("---@field name? string") end
      for _, option in ipairs(topic.options) do
        add("%s", member(option))
      end
    end
    add("\n---%s", topic.doc)
    local parameters = {}
    for word in call:gsub("%b{}", "options"):gmatch("[%a_][%w_]*") do
      word = word == parameters[#parameters] and word .. #parameters + 1 or word
      parameters[#parameters + 1] = word
      local typed = topic.options and word == "options"
      add("---@param %s? %sany", word, typed and ("tousle.options.%s|"):format(options) or "")
    end
    parameters[#parameters + 1] = "..."
    add("---@return %s", result or "any")
    add("function %s(%s) end", name, table.concat(parameters, ", "))
  end

  for _, topic in ipairs(manual.topics()) do
    if not topic.usage:find("^return") then describe(topic) end
  end
  add("\n---@class tousle")
  for _, name in ipairs(util.sorted_keys(require "tousle")) do
    if not described[name] then add("---@field %s any", name) end
  end
  return table.concat(lines, "\n") .. "\n\nreturn tousle"
end
