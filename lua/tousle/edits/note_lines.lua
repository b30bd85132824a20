-- A side file's notes as its lines hold them: a call of the outline, a body, or a hold.

local errors = require "tousle.errors"
local json = require "tousle.io.json"
local seats = require "tousle.edits.seats"
local util = require "tousle.util"

local note_lines = {}

---@alias tousle.Test fun(value: any): any

---@param kind string
---@return tousle.Test
local function of_type(kind)
  return function(value)
    return type(value) == kind
  end
end

---@param low number
---@param high number
---@param whole? boolean
---@return tousle.Test
local function within(low, high, whole)
  return function(value)
    return type(value) == "number"
      and value >= low
      and value <= high
      and not (whole and value % 1 ~= 0)
  end
end

---@param test tousle.Test
---@param fewest integer
---@param most? number
---@return tousle.Test
local function list_of(test, fewest, most)
  return function(value)
    if type(value) ~= "table" or #value < fewest or #value > (most or math.huge) then
      return false
    end
    for key, item in pairs(value) do
      if type(key) ~= "number" or not test(item) then return false end
    end
    return true
  end
end

---@param members table<string, tousle.Test>
---@param needed string the names of those that it must have
---@param object table
---@return string? what is wrong with it
local function fault_of(members, needed, object)
  for name in needed:gmatch("%S+") do
    if object[name] == nil then return ("it needs '%s'"):format(name) end
  end
  for _, name in ipairs(util.sorted_keys(object)) do
    if not members[name] then return ("%s has no place in it"):format(errors.describe(name)) end
    if not members[name](object[name]) then return ("its '%s' is damaged"):format(name) end
  end
end

local TEXT, METRES, ID = of_type "string", within(-1e9, 1e9), within(0, 2 ^ 31 - 1, true)
local POINT = list_of(METRES, 3, 3)
local HEAD = {
  center = POINT,
  radius = within(1e-6, 1e6),
  tilt = POINT,
  brow = within(-0.5, 0.5),
  chin = within(-10, -0.6),
  skin = list_of(within(0, 10), seats.RAYS, seats.RAYS),
}

---For each kind of line, by its first member: the members that it needs, and all that it may have.
local KINDS = {
  call = {
    "operator",
    {
      call = TEXT,
      operator = TEXT,
      name = TEXT,
      step = TEXT,
      gives = TEXT,
      reads = list_of(TEXT, 0),
      scene = list_of(TEXT, 0),
      options = of_type "table",
      gone = of_type "boolean",
    },
  },
  body = {
    "mesh box",
    {
      body = list_of(TEXT, 0),
      mesh = TEXT,
      box = list_of(POINT, 2, 2),
      axes = list_of(POINT, 4, 4),
      head = function(value)
        return type(value) == "table"
          and not fault_of(HEAD, "center radius tilt brow chin skin", value)
      end,
    },
  },
  hold = {
    "",
    {
      hold = TEXT,
      strands = list_of(function(strand)
        return list_of(within(-1e10, 1e10), 4, 4)(strand) and ID(strand[1])
      end, 0),
      level = within(1, 100, true),
      id = ID,
      members = TEXT,
      inside = list_of(POINT, 1),
      outside = list_of(POINT, 0),
    },
  },
}
local STYLE = {
  first = util.words "call body hold operator name step gives gone reads scene level id members mesh center radius",
}

---Adds a line to some notes, if it is one of theirs.
---@param notes tousle.Notes
---@param line table
---@return boolean whether it is
---@return string? what is wrong with it
function note_lines.read(notes, line)
  local kind = line.node == nil
    and (line.call and "call" or line.body and "body" or line.hold and "hold")
  if not kind then return false end
  local needed = kind == "hold" and (line.id and "members inside outside" or "strands")
  local fault = fault_of(KINDS[kind][2], needed or KINDS[kind][1], line)
  if fault then return true, fault end
  local subject = line[kind]
  if kind == "call" then
    table.insert(notes.calls, line)
  elseif kind == "hold" then
    notes.holds[subject], line.hold = line, nil
  end
  for _, address in ipairs(kind == "body" and subject or {}) do
    notes.seats[address], line.body = line, nil
  end
  return true
end

local texts = setmetatable({}, { __mode = "k" }) -- notes never change, so each is encoded once

---@param note table
---@return string
local function members_of(note)
  texts[note] = texts[note] or json.encode(note, STYLE)
  return texts[note]
end

---@param notes tousle.Notes
---@return string[]
function note_lines.write(notes)
  local lines, under = {}, {}
  for address, seat in pairs(notes.seats) do
    local text = members_of(seat)
    under[text] = util.merge(under[text] or {}, { [address] = true })
  end
  for _, text in ipairs(util.sorted_keys(under)) do
    lines[#lines + 1] = ('{"body":%s,%s'):format(
      json.encode(util.sorted_keys(under[text])),
      text:sub(2)
    )
  end
  for _, address in ipairs(util.sorted_keys(notes.holds)) do
    local text = members_of(notes.holds[address])
    lines[#lines + 1] = ('{"hold":%s,%s'):format(json.encode(address), text:sub(2))
  end
  for _, record in ipairs(notes.calls) do
    lines[#lines + 1] = members_of(record)
  end
  return lines
end

return note_lines
