-- A script's outline: its calls, each with its options and what it reads. A side file keeps the one
-- that its edits were made on, and matching that to today's says where each edit's node is now.

local core = require "tousle.native"
local json = require "tousle.io.json"
local tuning = require "tousle.edits.apply"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local outline = {}

---@class tousle.Record
---@field call string its address
---@field operator string
---@field name? string
---@field step? string which step it is of the style that it reads
---@field gives? "guides"|"hair" which of that style's results the step makes
---@field reads? string[] addresses
---@field options? table<string, string|number|boolean> those that the script gave, or digests of them
---@field scene? string[] its names there
---@field gone? boolean the script had lost it, but edits still name it

local HEADS = { mannequin = true, mesh = true } -- either may replace the other
local MOST_KIN = 40 -- calls above, or below, that count as a call's surroundings
local MOST_PAIRS = 250000 -- past this, calls of one operator are told apart by address alone
local LIKE_ENOUGH = 0.7 -- the likeness of options, plus the mean of those above and below

---@param value any
---@return string|number|boolean
local function brief(value)
  local print = tuning.fingerprint(value)
  local is_word = type(print) == "string" and #print <= 32 and print:find("^[%w_. ]*$")
  if is_word or type(print) == "boolean" or util.is_finite(print) then return print end
  return core.digest(json.encode(print)):sub(1, 8)
end

---Calls `visit` with each value in a table or in those within it, and with its key's path.
---@param argument any
---@param visit fun(value: tousle.Value, name: string)
---@param name string
---@param depth integer
local function each_value(argument, visit, name, depth)
  if values.is_value(argument) then return visit(argument, name) end
  if not util.is_plain(argument) or depth > 2 or #argument >= 100 then return end
  for _, key in ipairs(util.sorted_keys(argument)) do
    local own = util.is_plain(argument[key]) and argument[key].name or key
    each_value(argument[key], visit, name .. (depth > 0 and "." or "") .. tostring(own), depth + 1)
  end
end

---The outline of a run.
---@param replay tousle.Replay
---@param scene any what the script returned
---@return tousle.Record[]
function outline.of(replay, scene)
  local records, by_call = {}, {}
  local function scripted(value)
    local call = replay:maker(value)
    while call and call.added do
      call = call.first
    end
    return call
  end
  local function origin(value)
    local call = scripted(value)
    return call and call.step and call.within or call
  end
  for _, list in ipairs { replay.calls, replay.styles } do
    for _, call in ipairs(list) do
      local record = { call = call.address, operator = call.operator.name, name = call.name }
      if call.step then
        record.step, record.reads = call.step, { call.within.address }
        record.gives = call == scripted(call.within.value) and "hair"
          or call == scripted(call.within.guides) and "guides"
          or nil
      elseif not call.added then
        if call.steps then record.operator = "styles." .. record.operator end
        each_value({ call.sources, call.written }, function(value)
          record.reads = record.reads or {}
          record.reads[#record.reads + 1] = (origin(value) or {}).address
        end, "", -1)
        for key, value in pairs(call.written) do
          record.options = record.options or key ~= "name" and {} or nil
          if key ~= "name" then record.options[tostring(key)] = brief(value) end
        end
      end
      records[#records + 1], by_call[call] = not (call.added or call.shot) and record or nil, record
    end
  end
  each_value((getmetatable(scene) or {}).__scene and scene.rigs or scene, function(value, name)
    local record = by_call[origin(value) or false] or {}
    record.scene = record.scene or {}
    table.insert(record.scene, tostring(brief(name)))
  end, "", 0)
  return records
end

---@class tousle.Surroundings
---@field above table<string, boolean> what the calls that it is made from are like
---@field below table<string, boolean> the same of those that are made from it
---@field input? string the operator of its first input

---@param records tousle.Record[]
---@return fun(record: tousle.Record): tousle.Surroundings
local function surveyor(records)
  local links, by_address, known, traits = { above = {}, below = {} }, {}, {}, {}
  for _, record in ipairs(records) do
    by_address[record.call], links.above[record], links.below[record] = record, {}, {}
  end
  for _, record in ipairs(records) do
    for _, address in ipairs(not record.step and record.reads or {}) do
      local input = by_address[address]
      if input then table.insert(links.above[record], input) end
      if input and not record.gone then table.insert(links.below[input], record) end
    end
  end
  local function kin(start, way)
    local found, seen, queue = {}, { [start] = true }, { start }
    local function add(trait)
      while found[trait] do
        trait = trait .. "'"
      end
      found[trait] = true
    end
    for index, record in ipairs(queue) do
      if index > 1 then
        traits[record] = traits[record] or record.operator .. json.encode(record.options or {})
        add(HEADS[record.operator] and "head" or record.operator)
        add(traits[record])
      end
      util.map(way == "below" and record.scene or {}, add)
      for _, other in ipairs(links[way][record]) do
        queue[#queue + 1] = not seen[other] and #queue <= MOST_KIN and other or nil
        seen[other] = true
      end
    end
    return found
  end
  return function(record)
    known[record] = known[record]
      or {
        above = kin(record, "above"),
        below = kin(record, "below"),
        input = (links.above[record][1] or {}).operator,
      }
    return known[record]
  end
end

---The share of their keys that two tables have the same values for. A key that only differs in its
---value counts a little.
---@param a table
---@param b table
---@return number
local function likeness(a, b)
  local same, all = 0, 0
  for key, value in pairs(a) do
    same, all = same + (b[key] == value and 10 or b[key] ~= nil and 3 or 0), all + 10
  end
  for key in pairs(b) do
    all = all + (a[key] == nil and 10 or 0)
  end
  return all > 0 and same / all or 1
end

---@param records tousle.Record[]
---@param key_of fun(record: tousle.Record): string?
---@return table<string, tousle.Record[]>
local function grouped(records, key_of)
  local groups = {}
  for _, record in ipairs(records) do
    local key = key_of(record)
    if key then
      groups[key] = groups[key] or {}
      table.insert(groups[key], record)
    end
  end
  return groups
end

---Every pair of calls of one operator that could be the same call, the most alike first.
---@param olds tousle.Record[]
---@param news tousle.Record[]
---@param before fun(record: tousle.Record): tousle.Surroundings
---@param now fun(record: tousle.Record): tousle.Surroundings
---@return { old: tousle.Record, new: tousle.Record }[]
local function candidates(olds, news, before, now)
  local found = {}
  local function weigh(old, new)
    local a, b, stayed = before(old), now(new), old.call == new.call
    local own = likeness(old.options or {}, new.options or {})
    local around = likeness(a.above, b.above) + likeness(a.below, b.below)
    local fits = own + around / 2 >= LIKE_ENOUGH or stayed
    if not fits or old.gone and (own < 1 or likeness(a.above, b.above) < 0.5) then return end
    local score = 2 * own + around + (a.input == b.input and 1e-3 or 0) + (stayed and 1e-4 or 0)
    found[#found + 1] = { old = old, new = new, score = score - (old.gone and 4 or 0), at = #found }
  end
  for _, old in ipairs(olds) do
    for _, new in ipairs(news) do
      if old.call == new.call or #olds * #news <= MOST_PAIRS then weigh(old, new) end
    end
  end
  table.sort(found, function(a, b)
    return a.score > b.score or a.score == b.score and a.at < b.at
  end)
  return found
end

---Today's address of each call that was in an earlier outline and is still there. Calls go by a
---name that both have; then by their operator, and how alike they and their surroundings are.
---@param old tousle.Record[]
---@param new tousle.Record[]
---@return table<string, string>
function outline.match(old, new)
  local found, taken = {}, {}
  local function pair(was, now)
    if found[was.call] or taken[now] then return end
    found[was.call], taken[now] = now.call, true
  end
  local function name_of(record)
    return record.name
  end
  local function class_of(record)
    return not record.step and (HEADS[record.operator] and "mesh" or record.operator) or nil
  end
  local names, classes = grouped(new, name_of), grouped(new, class_of)
  for name, same in pairs(grouped(old, name_of)) do
    if #same == 1 and #(names[name] or {}) == 1 then pair(same[1], names[name][1]) end
  end
  local before, now = surveyor(old), surveyor(new)
  for class, same in pairs(grouped(old, class_of)) do
    for _, candidate in ipairs(candidates(same, classes[class] or {}, before, now)) do
      pair(candidate.old, candidate.new)
    end
  end
  local steps = grouped(new, function(record)
    return record.step and record.reads[1] .. "\n" .. record.step
  end)
  for _, record in ipairs(old) do
    local style = record.step and found[(record.reads or {})[1]]
    local same = style and steps[style .. "\n" .. record.step]
    if same then pair(record, same[1]) end
  end
  return found
end

---The names in the scene of a call and of all that is made from it.
---@param records tousle.Record[]
---@param start tousle.Record
---@return table<string, boolean>
local function shown_as(records, start)
  local names, below, queue = {}, { [start] = true }, { start }
  for _, record in ipairs(queue) do
    for _, name in ipairs(record.scene or {}) do
      names[name] = true
    end
    for _, other in ipairs(records) do
      for _, address in ipairs(not other.step and other.reads or {}) do
        if address == record.call and not below[other] then
          below[other], queue[#queue + 1] = true, other
        end
      end
    end
  end
  return names
end

---Where one style has replaced another in the scene, the step of the new that answers to each of the
---old: the one that gives the guides, or the hair, or else the one with its name.
---@param old tousle.Record[]
---@param new tousle.Record[]
---@param matches table<string, string> as `outline.match` gives them
---@return table<string, string>
function outline.heirs(old, new, matches)
  local taken, successors, heirs = {}, {}, {}
  for _, record in ipairs(old) do
    if matches[record.call] and not record.gone then taken[matches[record.call]] = true end
  end
  for _, was in ipairs(old) do
    local names = was.operator:find("^styles%.") and not matches[was.call] and shown_as(old, was)
    for _, now in ipairs(names and new or {}) do
      local is_free = now.operator:find("^styles%.") and not taken[now.call]
      if is_free and likeness(names or {}, shown_as(new, now)) > 0 then
        successors[was.call], taken[now.call] = now.call, true
        break
      end
    end
  end
  for _, was in ipairs(old) do
    local style, by = was.step and successors[(was.reads or {})[1]], was.gives and "gives" or "step"
    for _, now in ipairs(style and new or {}) do
      if now[by] == was[by] and now.reads[1] == style then heirs[was.call] = now.call end
    end
  end
  return heirs
end

---Whether two outlines are the same, but for the steps that the earlier leaves out.
---@param old tousle.Record[]
---@param new tousle.Record[]
---@return boolean
---@return boolean? whether they are, but for those and for its lost calls
function outline.is_unchanged(old, new)
  local index = 1
  for _, record in ipairs(new) do
    local was = old[index] or {}
    if was.call == record.call and not was.gone then
      local same = was.operator == record.operator
        and was.step == record.step
        and likeness(was.options or {}, record.options or {}) == 1
        and likeness(was.reads or {}, record.reads or {}) == 1
        and likeness(was.scene or {}, record.scene or {}) == 1
      if not same then return false end
      index = index + 1
    elseif not record.step then
      return false
    end
  end
  return index > #old, index > #old or old[index].gone
end

return outline
