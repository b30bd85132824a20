-- Where typed Lua runs, for the REPL and the viewer's console alike.

local describe = require "tousle.cli.repl.describe"
local tousle = require "tousle"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local scope = {}

---The variable that the last input assigned, in each scope.
local assigned = setmetatable({}, { __mode = "k" })

---Typed at a prompt, `#hair` counts the strands. In a script it stays 0, as for any table that is
---not a list, since scripts tell a value from a list of them in that way.
---@param value tousle.Value
---@return integer
local function length(value)
  if debug.getinfo(2, "S").source ~= "=input" then return 0 end
  if value._node.type == "hair" then return value:count() end
  error(("only hair has a length; this is %s, so try its stats()"):format(tostring(value)), 0)
end

---@param write fun(text: string) prints a line
---@param show fun(scene: any)
---@param outer? fun(): table variables that come before the usual ones, such as a script's
---@return table
function scope.new(write, show, outer)
  local blank = {} ---@type any
  getmetatable(values.new(blank)).__len = length
  local given =
    { tousle = tousle, field = tousle.field, cm = tousle.cm, mm = tousle.mm, show = show }
  function given.print(...)
    local parts = {}
    for index = 1, select("#", ...) do
      parts[index] = describe.value((select(index, ...)))
    end
    write(table.concat(parts, "\t"))
  end
  function given.help(topic)
    write(describe.help(topic))
  end
  local function tables()
    return { outer and outer() or {}, given, _G }
  end
  return setmetatable({}, {
    tables = tables,
    __index = function(_, name)
      local own = tables()[1][name]
      if own ~= nil and own ~= _G[name] then return own end
      if given[name] ~= nil then return given[name] end
      return _G[name]
    end,
  })
end

---Compiles an expression, or else statements. Returns nil and a message if it is neither, and then
---also whether more lines could finish it.
---@param text string
---@param variables table
---@return function? chunk
---@return string? message
---@return boolean? unfinished
function scope.compile(text, variables)
  -- So that a script can be pasted: its locals last, and a chain may go on in the next line.
  text = text:gsub("^%s*local%s+([%w_, ]+=)", "%1"):gsub("^%s*local%s+function", "function")
  local last = assigned[variables]
  if text:find("^%s*:%a") then text = (last and last .. " = " .. last or "_") .. text end
  if rawget(variables, "help") == nil then -- it needs no brackets
    text = text:gsub("^%s*help%s*$", "help()"):gsub("^%s*help%s+([%a_][%w_.]*)%s*$", "help(%1)")
  end
  text = text:gsub("^%s*help%s*%(%s*([%a_][%w_]*)%s*%)%s*$", function(name)
    return (variables[name] == nil or name == "select") and ("help %q"):format(name) or nil
  end)
  local chunk, first = load("return " .. text, "=input", "t", variables)
  local message
  if not chunk then
    chunk, message = load(text, "=input", "t", variables)
  end
  if chunk then
    assigned[variables] = text:match("^%s*([%a_][%w_]*)%s*=[^=]")
    return chunk
  end
  local cut_short = "<eof>'?$"
  return nil, message, (tostring(message):find(cut_short) or tostring(first):find(cut_short)) ~= nil
end

---Runs a chunk, and prints what it returns.
---@param chunk function
---@param variables table
function scope.run(chunk, variables)
  local function report(...)
    if select("#", ...) == 0 then return end
    variables._ = ...
    variables.print(...)
  end
  report(chunk())
end

---Every name that a scope knows.
---@param variables table
---@return any[]
function scope.names(variables)
  local all = util.merge(variables)
  for _, more in ipairs(getmetatable(variables).tables()) do
    for name in pairs(more) do
      all[name] = true
    end
  end
  return util.sorted_keys(all)
end

return scope
