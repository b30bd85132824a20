-- Users' names for shots and rigs: finding them, and turning them into names of files.

local core = require "tousle.native"
local errors = require "tousle.errors"
local util = require "tousle.util"

local names = {}

local LONGEST_NAME, LONGEST_STEM = 1000, 80

---A name on one line of a terminal or a comment.
---@param name string
---@return string
function names.shown(name)
  return (name:gsub("%c", " "))
end

---A name that is safe as one part of a path anywhere. If it had to change it ends in a digest, so
---that different names stay different.
---@param name string
---@return string
function names.stem(name)
  local stem = name:gsub("[^A-Za-z0-9_.-]+", "_"):gsub("%.%.+", "_"):sub(1, LONGEST_STEM)
  stem = stem:gsub("^[.-]", "_"):gsub("%.$", "_")
  return stem == name and stem or ("%s-%s"):format(stem, core.digest(name):sub(1, 8))
end

---Named things in order. Letter case does not count.
---@class tousle.Index
---@field kind string
---@field items table[]
---@field by_name table<string, table>
local Index = {}
Index.__index = Index

---@param kind string
---@param named? table<string, any> becomes items of `{ name, value }`
---@return tousle.Index
function names.index(kind, named)
  local index = setmetatable({ kind = kind, items = {}, by_name = {} }, Index)
  for _, name in ipairs(util.sorted_keys(named or {})) do
    index:add({ name = tostring(name), value = (named or {})[name] }, errors.here("sequence"))
  end
  return index
end

---Gives the item its `index` and `stem`.
---@param item table
---@param place tousle.Place
function Index:add(item, place)
  if self:get(item.name) then
    errors.raise(place, "there are two %ss named '%s'", self.kind, names.shown(item.name))
  elseif #item.name > LONGEST_NAME then
    errors.raise({ where = place.where }, "a name may be up to %d bytes long", LONGEST_NAME)
  end
  item.index, item.stem = #self.items + 1, names.stem(item.name)
  self.items[item.index], self.by_name[item.name:lower()] = item, item
end

---@param name any
---@return table?
function Index:get(name)
  return self.by_name[tostring(name):lower()]
end

---@param name any
---@param place tousle.Place
---@return table
function Index:find(name, place)
  local item = self:get(name)
  if item then return item end
  local known = util.map(self.items, function(other)
    return other.name
  end)
  local advice = errors.suggest(name, known):gsub("^(" .. ("[^,]*,"):rep(12) .. ").*", "%1 ...")
  local text = ("no %s named '%s'; %s"):format(self.kind, tostring(name), advice)
  error(errors.at(place, names.shown(text)), 0)
end

---@param name string
---@param pattern string in which `*` stands for anything
---@return boolean
local function matches(name, pattern)
  local head, tail = pattern:match("^[^*]*"), pattern:match("[^*]*$")
  if name:sub(1, #head) ~= head then return false end
  local at = #head
  for piece in pattern:sub(#head + 1, #pattern - #tail):gmatch("[^*]+") do
    at = select(2, name:find(piece, at + 1, true))
    if not at then return false end
  end
  return #name - #tail >= at and name:sub(#name - #tail + 1) == tail
end

---@param text string
---@param chosen table<table, boolean>
---@param place tousle.Place
function Index:choose(text, chosen, place)
  local first, last = text:match("^(.-)%.%.(.*)$")
  if self:get(text) or not (first or text:find("[*,]")) then
    chosen[self:find(text, place)] = true
  elseif text:find(",") then
    for part in text:gmatch("[^,]+") do
      self:choose(part:match("^%s*(.-)%s*$"), chosen, place)
    end
  elseif first then
    first = first == "" and 1 or self:find(first, place).index
    last = last == "" and #self.items or self:find(last, place).index
    if last < first then errors.raise(place, "the range '%s' ends before it starts", text) end
    for index = first, last do
      chosen[self.items[index]] = true
    end
  else
    local any = false
    for _, item in ipairs(self.items) do
      if matches(item.name:lower(), text:lower()) then
        chosen[item], any = true, true
      end
    end
    if not any then errors.raise(place, "no %s matches '%s'", self.kind, text) end
  end
end

---The items that some names, ranges like "a..b" and patterns like "a*" stand for, in order.
---@param selection any
---@param place tousle.Place
---@return table[]
function Index:select(selection, place)
  local chosen, items = {}, {}
  for _, text in ipairs(util.is_plain(selection) and selection or { selection or false }) do
    if type(text) ~= "string" then
      errors.raise(
        place,
        'takes %ss like "a", "a..c" or "a*", not %s',
        self.kind,
        errors.describe(text)
      )
    end
    self:choose(text, chosen, place)
  end
  for item in pairs(chosen) do
    items[#items + 1] = item
  end
  if #items == 0 then errors.raise(place, "no %s is named; give one, or a range", self.kind) end
  table.sort(items, function(a, b)
    return a.index < b.index
  end)
  return items
end

return names
