-- The rows of the graph. A style, a rig, and a chain of calls each fold into
-- one row. This needs no OpenGL.

local util = require "tousle.util"
local values = require "tousle.graph.values"

local folding = {}

---@class viewer.Row
---@field call tousle.Call
---@field address string of what a click shows
---@field title string
---@field name? string of the variable or the member of the scene that it is
---@field depth integer of the folds that it is in
---@field fold? string the key of its fold, if it has one
---@field open? boolean
---@field hides? tousle.Call[] those that it stands for while it is folded
---@field node? tousle.Node for a step inside a rig, which can be seen but not tuned
---@field inputs viewer.Row[]
---@field index? integer

---The calls to draw. A REPL's are many, so there only those behind the scene are.
---@param session viewer.Session
---@return tousle.Call[]
local function calls_of(session)
  if session.path then return session.replay.calls end
  local used, calls = {}, {}
  local function use(call)
    if not call or used[call] then return end
    used[call] = true
    util.map(call.inputs, use)
  end
  for _, member in ipairs(session.members) do
    use(session.replay:maker(member.value))
  end
  for _, call in ipairs(session.replay.calls) do
    calls[#calls + 1] = used[call] and call or nil
  end
  return calls
end

---@param session viewer.Session
---@return table<tousle.Call, string>
local function names_of(session)
  local names = {}
  local function name(value, text)
    local call = values.is_value(value) and session.replay:maker(value)
    if call then names[call] = text end
  end
  for _, member in ipairs(session.members) do
    name(member.value, member.name)
  end
  for _, key in ipairs(session.path and util.sorted_keys(session.variables) or {}) do
    name(session.variables[key], key)
  end
  return names
end

---The nodes that a rig's call has made, first to last.
---@param call tousle.Call
---@return tousle.Node[]
function folding.inner_nodes(call)
  local own, listed = {}, {}
  for _, node in ipairs(call.operator.expand and call.operator.hidden and call.nodes or {}) do
    own[node] = true
  end
  local function visit(node)
    if not own[node] then return end
    own[node] = nil
    for _, input in ipairs(node.inputs) do
      visit(input)
    end
    listed[#listed + 1] = (node.type == "hair" or node.type == "mesh") and node or nil
  end
  visit(call.value._node)
  return listed
end

---For each call that has a name or ends a chain, the unnamed ones just before it that lead only to it.
---@param calls tousle.Call[]
---@param names table<tousle.Call, string>
---@return table<tousle.Call, tousle.Call[]>
local function runs_of(calls, names)
  local readers, runs, run = {}, {}, {}
  for _, call in ipairs(calls) do
    for _, input in ipairs(call.inputs) do
      readers[input] = (readers[input] or 0) + 1
    end
  end
  for index, call in ipairs(calls) do
    local after = calls[index + 1]
    local leads_on = after and not after.within and after.inputs[1] == call and readers[call] == 1
    if call.within then
      run = {}
    elseif leads_on and not names[call] then
      run[#run + 1] = call
    else
      runs[call], run = run[2] and run or nil, {}
    end
  end
  return runs
end

---@param call tousle.Call
---@param name? string
---@param text string in lower case
---@return boolean
local function matches(call, name, text)
  local words =
    { call.operator.name, name or "", call.name or "", (call.address:gsub("^.*[/.]", "")) }
  for _, option in ipairs(call.operator.options) do
    words[#words + 1] = (call.steps or call.given[option.name] ~= nil) and option.name or nil
  end
  return table.concat(words, "\n"):lower():gsub("_", " "):find(text, 1, true) ~= nil
end

---@param call tousle.Call
---@param name? string
---@param depth integer
---@return viewer.Row
local function row_of(call, name, depth)
  local title = (call.added and "+ " or "") .. call.operator.name
  local step = call.within and not call.added and call.address:match("%.([%a_]+)[#%d]*$")
  name = step ~= call.operator.name and step or name
  return {
    call = call,
    address = call.address,
    title = title,
    name = name,
    depth = depth,
    inputs = {},
  }
end

---The rows whose operator, variable or options have some text in their names, folded or not.
---@param session viewer.Session
---@param text string
---@return viewer.Row[]
function folding.search(session, text)
  local names, rows, seen = names_of(session), {}, {}
  text = text:lower():gsub("_", " ")
  local function offer(call)
    if not call or seen[call] then return end
    offer(call.within)
    seen[call] = true
    rows[#rows + 1] = matches(call, names[call], text) and row_of(call, names[call], 0) or nil
  end
  for _, call in ipairs(calls_of(session)) do
    offer(call)
  end
  return rows
end

---@param session viewer.Session
---@param folds table<string, boolean> whether each is open, if the user has said
---@return viewer.Row[]
function folding.rows(session, folds)
  local calls, names, rows, shown = calls_of(session), names_of(session), {}, {}
  local runs, folded_into = runs_of(calls, names), {}
  for last, run in pairs(runs) do
    for _, call in ipairs(folds["run " .. last.address] == false and run or {}) do
      folded_into[call] = last
    end
  end
  ---Gives a call its row, or else returns the row that stands for it.
  local function place(call)
    if shown[call] then return shown[call] end
    local parent = call.within and place(call.within)
    if parent and not parent.open then
      table.insert(parent.hides, call)
      shown[call] = parent
      if call.added then rows[#rows + 1] = row_of(call, nil, parent.depth + 1) end
      return parent
    end
    local row, inner =
      row_of(call, names[call], parent and parent.depth + 1 or 0), folding.inner_nodes(call)
    if call.steps or inner[2] then
      row.fold, row.open, row.hides = call.address, folds[call.address] or false, {}
      row.name = call.steps and "style" or row.name
    elseif runs[call] then
      row.fold = "run " .. call.address
      row.open, row.hides = folds[row.fold] ~= false, runs[call]
      row.name = row.name or not row.open and ("and %d before"):format(#row.hides) or nil
    end
    rows[#rows + 1], shown[call] = row, row
    for index, node in ipairs(row.open and inner or {}) do
      local address = ("%s step %d"):format(call.address, index)
      rows[#rows + 1] =
        util.merge(row_of(call, nil, row.depth + 1), { address = address, title = node.op.name })
      rows[#rows].node = node
    end
    return row
  end
  for _, call in ipairs(calls) do
    if not folded_into[call] then place(call) end
  end
  for _, call in ipairs(calls) do
    local row = shown[folded_into[call] or call]
    for _, input in ipairs(call.inputs) do
      local from = shown[folded_into[input] or input]
      row.inputs[#row.inputs + 1] = from ~= row and from or nil
    end
  end
  return rows
end

---The node that an address stands for: a call's result, or a step inside a rig.
---@param replay tousle.Replay
---@param address? string
---@return tousle.Node?
function folding.node_at(replay, address)
  local call = replay.by_address[address]
  if call then return call.value._node end
  local rig, index = (address or ""):match("^(.*) step (%d+)$")
  call = replay.by_address[rig]
  return call and folding.inner_nodes(call)[tonumber(index)]
end

return folding
