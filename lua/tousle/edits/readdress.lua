-- Moves edits to other addresses. For a side file that has no outline, it also guesses whether the
-- script has named a node or swapped its source, either of which changes the addresses below it.

local util = require "tousle.util"

local readdress = {}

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
function readdress.rewrite(value, moved)
  if type(value) ~= "table" or util.frozen[value] then return value end
  local copy, same = {}, true
  for key, part in pairs(value) do
    copy[key] = (key == "node" or key == "from") and moved[part] or readdress.rewrite(part, moved)
    same = same and copy[key] == part
  end
  return same and value or copy
end

---Today's addresses by those in some edits, if one change to the script explains why some found no node.
---@param edits tousle.Edit[]
---@param calls tousle.Call[]
---@return table<string, string>
function readdress.guess(edits, calls)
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

return readdress
