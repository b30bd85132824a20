-- Finds where the nodes of a side file's edits are in today's script, and moves the edits there. It goes
-- by the file's outline. With none, it guesses whether the script has named a node or swapped its
-- source, either of which changes the addresses below it.

local outline = require "tousle.edits.outline"
local util = require "tousle.util"

local readdress = {}

local GONE = " (gone)" -- ends the address of a lost node, once another has taken its own
local WORK = " (hand work)" -- ends one in a move that takes only its added nodes and its paint

---Each call's address now, by the one that it would have if some calls had other names or none.
---@param calls tousle.Call[]
---@param names table<tousle.Call, string|false>
---@return table<string, string>
local function addresses_if(calls, names)
  local found, stems, ordinals = {}, {}, {}
  for _, call in ipairs(calls) do
    local name, above = call.name, stems[call.first or false]
    if names[call] ~= nil then name = names[call] or nil end
    local address = call.address
    if not call.added then
      local stem = name or (above and above .. "/" or "") .. call.operator.name
      ordinals[stem] = (ordinals[stem] or 0) + 1
      address = ordinals[stem] == 1 and stem or ("%s#%d"):format(stem, ordinals[stem])
    end
    stems[call], found[address] = not name and above or address, call.address
  end
  return found
end

---@param value any an edit, or a part of one
---@param moved table<string, string>
---@return any the same table, if it names nothing that has moved
local function rewrite(value, moved)
  if type(value) ~= "table" or util.frozen[value] then return value end
  local copy, same = {}, true
  for key, part in pairs(value) do
    copy[key] = (key == "node" or key == "from") and moved[part] or rewrite(part, moved)
    same = same and copy[key] == part
  end
  return same and value or copy
end

---Today's addresses by those in some edits, if one change to the script explains why some found no node.
---@param edits tousle.Edit[]
---@param calls tousle.Call[]
---@return table<string, string>
local function guess(edits, calls)
  local now, wanted, roots = addresses_if(calls, {}), {}, {}
  for _, edit in ipairs(edits) do
    if not edit.preset then
      wanted[edit.node], roots[edit.node:match("^[^/]*")] = true, true
    end
    if edit.as then now[edit.as] = edit.as end
  end
  local guesses, nameless = {}, {}
  for _, call in ipairs(calls) do
    -- A name that the edits use is older than they are.
    local is_new = not (call.added or roots[call.address])
    if is_new and call.name then
      guesses[#guesses + 1], nameless[call] = { [call] = false }, false
    end
    local is_head = is_new and #call.operator.inputs == 0 and call.operator.output == "mesh"
    for _, source in ipairs(is_head and { "mannequin", "mesh" } or {}) do
      if roots[source] and not now[source] then guesses[#guesses + 1] = { [call] = source } end
    end
  end
  guesses[#guesses + 1] = nameless
  local best, most = {}, 0
  for _, names in ipairs(guesses) do
    local moved, found = addresses_if(calls, names), {}
    for _, address in ipairs(util.sorted_keys(wanted)) do
      found[#found + 1] = not now[address] and moved[address] and address or nil
    end
    if #found > most then
      best, most = moved, #found
    end
  end
  for address, moved in pairs(best) do
    if moved == address then best[address] = nil end
  end
  return best
end

---@param value any an edit, or a part of one
---@param found table<string, boolean> gains the addresses in it
local function add_addresses(value, found)
  for key, part in pairs(value) do
    if (key == "node" or key == "from") and type(part) == "string" then found[part] = true end
    if type(part) == "table" and not util.frozen[part] then add_addresses(part, found) end
  end
end

---The addresses that some edits name.
---@param edits tousle.Edits
---@return table<string, boolean>
function readdress.addresses_in(edits)
  local found = {}
  for _, edit in ipairs(edits) do
    add_addresses(edit, found)
  end
  return found
end

---Where the nodes of some edits are in a run of the script, if any has moved.
---@param edits tousle.Edits
---@param replay tousle.Replay
---@param unfinished? boolean the script failed, so a node that it did not reach may yet be there
---@return table<string, string> moves from one address to another
---@return table<string, string>? matches of all the calls, if the outline has changed
function readdress.locate(edits, replay, unfinished)
  local old = edits.notes and edits.notes.calls
  if not (old and old[1]) then
    for address in pairs(replay.runs == 1 and replay.by_node or {}) do
      if not replay.by_address[address] then return guess(edits, replay.calls) end
    end
    return replay.moves
  end
  if outline.is_unchanged(old, replay:outline()) then return {} end
  local matches, moves, used = outline.match(old, replay:outline()), {}, {}
  local wanted = readdress.addresses_in(edits)
  for _, record in ipairs(old) do
    used[record.call] = true
  end
  for _, record in ipairs(old) do
    local address, now = record.call, matches[record.call]
    local there = wanted[address] and replay.by_address[address]
    if wanted[address] and now and replay.by_address[now] ~= there then
      moves[address] = now
    elseif there and not now and not unfinished then
      repeat
        moves[address] = (moves[address] or address) .. GONE
      until not used[moves[address]]
    end
  end
  local heirs = outline.heirs(old, replay:outline(), matches)
  for _, edit in ipairs(edits) do
    if edit.add or edit.paint then moves[edit.node .. WORK] = heirs[edit.node] end
  end
  return moves, matches
end

---@param by_address table<string, any>
---@param moves table<string, string>
---@return table<string, any>
local function rekeyed(by_address, moves)
  local made = {}
  for address, note in pairs(by_address) do
    made[address] = not moves[address] and note or nil
  end
  for address, now in pairs(moves) do
    local is_work = address:sub(-#WORK) == WORK
    made[now] = by_address[is_work and address:sub(1, -#WORK - 1) or address] or made[now]
  end
  return made
end

---The edits at their new addresses. With `matches`, only the calls that are gone stay in the outline.
---@param edits tousle.Edits
---@param moves table<string, string>
---@param matches? table<string, string>
---@return tousle.Edits
function readdress.moved(edits, moves, matches)
  local old = edits.notes
  local list = util.map(edits, function(edit)
    local made, heir = rewrite(edit, moves), (edit.add or edit.paint) and moves[edit.node .. WORK]
    return heir and util.merge(made, { node = heir }) or made
  end) --[[@as tousle.Edits]]
  if not old then return list end
  list.notes =
    { calls = old.calls, seats = rekeyed(old.seats, moves), holds = rekeyed(old.holds, moves) }
  if not matches then return list end
  list.notes.calls = {}
  for _, record in ipairs(old.calls) do
    if not matches[record.call] then
      local lost = util.merge(record, { call = moves[record.call] or record.call, gone = true })
      lost.reads = record.reads
        and util.map(record.reads, function(address)
          return matches[address] or moves[address] or address
        end)
      table.insert(list.notes.calls, lost)
    end
  end
  return list
end

return readdress
