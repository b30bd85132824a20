-- Errors and warnings that say where, what, and what to do.

local core = require "tousle.native"
local paths = require "tousle.paths"
local synonyms = require "tousle.synonyms"
local util = require "tousle.util"

local errors = {}

local OURS =
  { "@" .. paths.library .. "/", "@" .. paths.root .. "/scripts/", "@" .. paths.root .. "/viewer/" }

---The file and line of the nearest caller outside the library, the shipped scripts and the viewer.
---@return string?
function errors.where()
  for level = 2, 60 do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    local source = frame.source
    if
      frame.currentline > 0
      and source:sub(1, #OURS[1]) ~= OURS[1]
      and source:sub(1, #OURS[2]) ~= OURS[2]
      and source:sub(1, #OURS[3]) ~= OURS[3]
    then
      return ("%s:%d"):format(source:match("^@(.*)") or frame.short_src, frame.currentline)
    end
  end
end

---@class tousle.Place
---@field where? string file and line
---@field label? string the operator, function or file concerned

---@param place tousle.Place
---@param message string
---@return string
function errors.at(place, message)
  return (place.where and place.where .. ": " or "")
    .. (place.label and place.label:gsub("%c", " ") .. ": " or "")
    .. message
end

---@param label? string
---@return tousle.Place
function errors.here(label)
  return { where = errors.where(), label = label }
end

---@alias tousle.Status "invalid"|"missing"|"io"|"memory"|"diverged"|"cancelled"

-- Errors are plain strings, as scripts expect, so each one's status is filed under it.
---@type table<any, tousle.Status>
local statuses = core.statuses
statuses.interrupted, statuses["not enough memory"] = "cancelled", "memory"

---@param failure any what `pcall` gave
---@return tousle.Status? nil for an error of Lua's or a script's own
function errors.status(failure)
  return statuses[failure]
end

---Raises a message as it is, with a status.
---@param status? tousle.Status
---@param message string
function errors.fail(status, message)
  statuses[message] = status
  error(message, 0)
end

---Raises a failure again if it came from the machine or from Ctrl-C, and so says nothing of the input.
---@param failure any
function errors.pass_on(failure)
  local status = statuses[failure]
  if status == "memory" or status == "io" or status == "cancelled" or core.interrupted() then
    error(failure, 0)
  end
end

---If the first thing that is formatted is an earlier failure, the new one has its status.
---@param place tousle.Place|string a place, or the label of one at the caller's line
---@param format string
---@param ... any
function errors.raise(place, format, ...)
  if type(place) == "string" then place = errors.here(place) end
  errors.fail(statuses[...] or "invalid", errors.at(place, format:format(...)))
end

local warned = {}

---Receives each distinct warning once. Replace it to send them elsewhere.
---@type fun(text: string)
function errors.on_warning(text)
  io.stderr:write("warning: ", text, "\n")
end

---@param place tousle.Place
---@param message string
function errors.warn(place, message)
  local text = errors.at(place, message)
  if not warned[text] then errors.on_warning(text) end
  warned[text] = true
end

---Edits between two words, counting a swap of neighbours as one.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local rows = {}
  for i = 0, #a do
    rows[i] = { [0] = i }
    for j = 1, #b do
      local best = j
      if i > 0 then
        best = math.min(
          rows[i - 1][j] + 1,
          rows[i][j - 1] + 1,
          rows[i - 1][j - 1] + (a:byte(i) == b:byte(j) and 0 or 1)
        )
      end
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        best = math.min(best, rows[i - 2][j - 2] + 1)
      end
      rows[i][j] = best
    end
  end
  return rows[#a][#b]
end

---Those of some names that a word of the trade stands for.
---@param word string
---@param names string[]
---@return string[]
function errors.meanings(word, names)
  local found = {}
  for meaning in (synonyms[word] or ""):gmatch("%S+") do
    for _, name in ipairs(names) do
      if name == meaning and found[#found] ~= name then found[#found + 1] = name end
    end
  end
  return found
end

---"did you mean 'x'?" for a near miss or another word for it, or else the choices.
---@param wrong any
---@param names string[]
---@return string
function errors.suggest(wrong, names)
  local word = tostring(wrong):lower():sub(1, 64)
  local best, least = nil, math.floor(#word / 3) + 2
  for _, name in ipairs(names) do
    local edits = distance(word, name:lower())
    if edits < least and edits < #word then
      best, least = name, edits
    end
  end
  local meanings = errors.meanings(word, names)
  if meanings[1] and not (best and least <= 1) then
    best = table.concat(meanings, "', '"):gsub("(.*), ", "%1 or ")
  end
  if best then return ("did you mean '%s'?"):format(best) end
  if #names == 0 then return "there are none" end
  return "choose from " .. table.concat(names, ", ")
end

---For an `__index` that has found nothing: whether a user's line is about to call that member. If it
---only tests for it, it is to get nil.
---@param name any
---@return boolean
function errors.is_called(name)
  local caller = debug.getinfo(3, "Sl")
  if not caller or caller.currentline < 1 or caller.source:find(OURS[1], 1, true) == 1 then
    return false
  end
  local file, line = io.open(caller.source:match("^@(.*)") or "", "rb"), nil
  if not file then return caller.source == "=input" end -- typed at a prompt
  for _ = 1, caller.currentline do
    line = file:read("*l")
  end
  file:close()
  return tostring(name):find("^[%w_]+$") ~= nil
    and (line or ""):find("[.:]%s*" .. name .. "%s*[({\"']") ~= nil
end

---Lets a table of functions explain a wrong name, and a colon in place of its dot.
---@generic T: table
---@param members T
---@param label string
---@return T
function errors.namespace(members, label)
  return setmetatable(members, {
    __index = function(_, name)
      if not errors.is_called(name) then return nil end
      errors.raise(label, "has no '%s'; %s", name, errors.suggest(name, util.sorted_keys(members)))
    end,
    __tostring = function()
      return ("%s itself (write a dot after it, not a colon)"):format(label)
    end,
  })
end

---A short description of a wrong value.
---@param value any
---@return string
function errors.describe(value)
  if type(value) == "string" then return '"' .. value:sub(1, 40):gsub("%c", " ") .. '"' end
  if type(value) == "number" then return value ~= value and "NaN" or ("%.10g"):format(value) end
  if util.is_plain(value) and not (getmetatable(value) or {}).__tostring then
    return #value > 0 and ("a list of %d"):format(#value) or "a table"
  end
  return type(value) == "function" and "a function" or tostring(value)
end

-- Advice on Lua's own errors, which have only their words to go by.
local ADVICE = {
  {
    "near '<\\[12]%d%d>'$",
    "text pasted from a page may hold curly quotes, long dashes or non-breaking spaces",
  },
  { "arithmetic on .*a function value", "call it first, as in field.noise {} * 2" },
  { "global 'tousle'", 'start the script with: local tousle = require "tousle"' },
  {
    "attempt to index .*a function value",
    "call it first, as in tousle.mannequin():scalp {} or hair:count()",
  },
}
for _, name in ipairs { "cm", "mm", "field", "styles", "keys", "op" } do
  ADVICE[#ADVICE + 1] =
    { ("global '%s'"):format(name), ("add the line: local %s = tousle.%s"):format(name, name) }
end

---A failure as it is shown to the user.
---@param failure any
---@return string
function errors.explain(failure)
  local text = tostring(failure)
  for _, advice in ipairs(statuses[failure] and {} or ADVICE) do
    if text:find(advice[1]) then return text .. "; " .. advice[2] end
  end
  return text
end

return errors
