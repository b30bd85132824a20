-- What a side file notes beside its edits, so that they outlast changes to the script: its outline, the
-- body under each node's work, and holds on strands and groups. This takes the notes, and reads them.

local core = require "tousle.native"
local errors = require "tousle.errors"
local graph = require "tousle.graph"
local holds = require "tousle.edits.holds"
local op = require "tousle.graph.op"
local option_path = require "tousle.edits.option_path"
local readdress = require "tousle.edits.readdress"
local seats = require "tousle.edits.seats"
local steps = require "tousle.edits.style_steps"
local task = require "tousle.graph.task"
local tuning = require "tousle.edits.apply"
local util = require "tousle.util"

local notes = {}

---@class tousle.Notes
---@field calls tousle.Record[]
---@field seats table<string, tousle.Seat> by address
---@field holds table<string, tousle.Hold> by address

---@class tousle.Edits
---@field [integer] tousle.Edit
---@field notes? tousle.Notes a file of version 1 has none

local NONE = { calls = {}, seats = {}, holds = {} }

---Does work that evaluates, and makes calls that are not the script's. If the script's own values
---fail, that is reported where they are used, and this returns nothing.
---@param work function
---@return any ...
local function aside(work)
  local intercept = op.intercept
  op.intercept = nil
  local results = { pcall(task.finish, work) }
  op.intercept = intercept
  if results[1] then return util.unpack(results, 2, 4) end
  errors.pass_on(results[2])
  if not errors.status(results[2]) then error(results[2], 0) end
end

---@param hair tousle.Value
---@param edits tousle.Edit[]
---@return boolean whether each of their strokes does
local function strokes_touch(hair, edits)
  for _, edit in ipairs(edits) do
    local brushed = edit.append == "strokes" and hair:brush({ strokes = edit.value })._node
    local job = brushed and core.hair_deviation(graph.data(hair._node), graph.data(brushed))
    if job and task.await(job, hair._node).distance < 1e-6 then return false end
  end
  return true
end

---Version 1 noted no body. But if strokes miss the hair of a head that the script moves, and all touch
---it once they are moved too, they were made before that move was written.
---@param hair tousle.Value
---@param edits tousle.Edit[]
---@param now tousle.Seat
---@return tousle.Seat?
local function seat_before_moves(hair, edits, now)
  if not now.axes or strokes_touch(hair, edits) then return nil end
  local before = { mesh = now.mesh, box = now.box }
  local by = seats.carrier(before, now)
  local carried = util.map(edits, function(edit)
    return seats.carry(edit, by)
  end)
  return strokes_touch(hair, carried) and before or nil
end

---@param call tousle.Call
---@param input tousle.Value
---@return tousle.Node?
---@return tousle.Node?
local function body_of(call, input)
  return seats.under(input, call.operator.output == "scalp" or call.steps ~= nil)
end

---@param replay tousle.Replay
---@param call tousle.Call
---@param edits tousle.Edit[]
---@param input tousle.Value
---@return tousle.Carrier?
---@return boolean? whether the mesh is another
local function carrier_for(replay, call, edits, input)
  local mesh, scalp = body_of(call, input)
  if not mesh then return nil end
  local now, before = seats.identify(mesh), replay.notes.seats[call.address]
  if not before then
    before = seat_before_moves(input, edits, now)
    local text = "missed the hair, so it is taken to be older than the head's move, and moved too"
    if before then errors.warn({ label = call.address }, text) end
  end
  if not before or seats.are_same(before, now) then return nil end
  now = seats.measure(mesh, scalp)
  replay.notes.seats[call.address], replay.changed = now, true
  return seats.carrier(before, now), before.mesh ~= now.mesh
end

---An edit of a style's step holds when the style gives the option another value of its own accord:
---a multiplier always, and a new value if the head or the style's version is the cause.
---@param replay tousle.Replay
---@param call tousle.Call
---@param edit tousle.Edit
---@param reseated boolean
---@return tousle.Edit
local function restyled(replay, call, edit, reseated)
  local path = edit.set or edit.scale or edit.shift
  local holds_on = call.former or replay.edits.notes and (reseated or not edit.set)
  if not (path and call.within and holds_on) then return edit end
  local written = option_path.get(call.written, path)
  local scripted = call.former and steps.is_scripted(call.former, written)
  for _, given in pairs(call.former and {} or call.within.given) do
    scripted = scripted or given == written
  end
  if scripted or tuning.matches(written, edit.was) then return edit end
  local made = util.merge(edit)
  made.was = tuning.fingerprint(written)
  return made
end

---@param replay tousle.Replay
---@param call tousle.Call
---@param edits tousle.Edit[]
---@param hair tousle.Value
---@param is_new boolean
local function follow_strands(replay, call, edits, hair, is_new)
  local hold = replay.notes.holds[call.address]
  local ids, lost = holds.find_strands(hold, hair, is_new)
  local kept, wanted = { strands = {} }, {}
  for _, strand in ipairs(hold.strands) do
    wanted[ids[strand[1]] or strand[1]] = true
    kept.strands[#kept.strands + 1] = not ids[strand[1]] and strand or nil
  end
  if next(ids) then replay.notes.holds[call.address] = holds.of_strands(kept, hair, wanted) end
  for index, edit in ipairs((next(ids) or next(lost)) and edits or {}) do
    local named, missing = holds.named(edit), 0
    for _, id in ipairs(named) do
      missing = missing + (lost[id] ~= nil and 1 or 0)
    end
    edits[index] = holds.renumbered(edit, ids)
    if missing > 0 and (missing == #named or is_new) then
      replay.lost[edits[index]] = holds.renumbered(edits[index], lost)
    end
  end
end

---A call's edits as they are to be applied now: on today's body, and naming today's strands.
---@param replay tousle.Replay
---@param call tousle.Call
---@param edits tousle.Edit[]
---@param input? tousle.Value
---@return tousle.Edit[]
function notes.update(replay, call, edits, input)
  local own, by, is_new = replay.notes, nil, nil
  local is_old_brush = not replay.edits.notes and call.added and call.operator.name == "brush"
  if input and edits[1] and (own.seats[call.address] or is_old_brush) then
    by, is_new = aside(function()
      return carrier_for(replay, call, edits, input)
    end)
  end
  local hold = own.holds[call.address]
  if not (by or hold or call.within and not call.added) then return edits end
  local now = util.map(edits, function(edit)
    return restyled(replay, call, by and seats.carry(edit, by) or edit, by ~= nil)
  end)
  if hold and by then own.holds[call.address] = holds.carry(hold, by) end
  if hold and hold.strands and input and input._node.type == "hair" then
    aside(function()
      follow_strands(replay, call, now, input, is_new == true)
    end)
  end
  for index, edit in ipairs(edits) do
    if now[index] ~= edit then
      replay.updates[edit], replay.changed = now[index], true
    end
  end
  return now
end

---Whether an operator's `id` chooses groups of a hierarchy.
---@param name string
---@return boolean
local function names_groups(name)
  for _, operator in ipairs(op.all) do
    if operator.name == name and operator.inputs[1] == "hair" then
      return (option_path.declaration(operator.options, "id") or {}).item ~= nil
    end
  end
  return false
end

---Makes a call that was added by hand. If it names a group whose strands have changed, it is given
---those that grow where the group was, and the hierarchy is put back afterwards.
---@param replay tousle.Replay
---@param call tousle.Call
---@param inputs tousle.Value[]
---@param make fun(inputs: tousle.Value[], given: table): tousle.Value, table
---@return tousle.Value
---@return table options
function notes.make_held(replay, call, inputs, make)
  local hair, given, hold = inputs[1], call.given, replay.notes.holds[call.address]
  if type(given.id) ~= "number" or hair._node.type ~= "hair" then return make(inputs, given) end
  local grouped, group, had_levels
  if hold and hold.id == given.id and (not hold.level or hold.level == (given.level or 1)) then
    grouped, group, had_levels = aside(function()
      return holds.regroup(hold, hair)
    end)
  elseif not replay.quiet and names_groups(call.operator.name) then
    local text = "knows its group only by number, which is another lock if the guides have changed; "
      .. "check this %s in the viewer, where any gesture notes its place"
    errors.warn({ label = call.address }, text:format(call.operator.name))
  end
  if not grouped then return make(inputs, given) end
  call.held = true
  local value, options = make({ grouped, util.unpack(inputs, 2) }, util.merge(given, group))
  options = util.merge(options, { id = given.id, level = given.level })
  return call.operator.lapses and had_levels and value:hierarchy { from = hair } or value, options
end

---A copy of some edits' notes, for a run to bring up to date.
---@param edits tousle.Edits
---@return tousle.Notes
function notes.copy(edits)
  local own = edits.notes or NONE
  return { calls = own.calls, seats = util.merge(own.seats), holds = util.merge(own.holds) }
end

---Today's outline, with only the steps and the lost calls that the edits name.
---@param edits tousle.Edits
---@param replay tousle.Replay
---@return tousle.Record[]
local function outline_for(edits, replay)
  local wanted, records, now = readdress.addresses_in(edits), {}, {}
  for _, record in ipairs(replay:outline()) do
    records[#records + 1] = (not record.step or wanted[record.call]) and record or nil
    now[record.call] = true
  end
  for _, record in ipairs(replay.notes.calls) do -- a lost step is found through its style
    local style = record.gone and record.step and wanted[record.call] and (record.reads or {})[1]
    if style then wanted[style] = true end
  end
  for _, record in ipairs(replay.notes.calls) do
    records[#records + 1] = record.gone and wanted[record.call] and not now[record.call] and record
      or nil
  end
  return records
end

---The edits of a run as it applied them, with notes that fit today's script.
---@param replay tousle.Replay
---@return tousle.Edits
function notes.current(replay)
  local list = util.map(replay.edits, function(edit)
    return replay.updates[edit] or edit
  end) --[[@as tousle.Edits]]
  -- The outline comes with the first gesture, since a list without notes is read as version 1 was.
  list.notes = replay.edits.notes and util.merge(replay.notes)
  if list.notes then list.notes.calls = outline_for(list, replay) end
  return list
end

---@class tousle.Work what the edits of one node need noted
---@field placed? boolean
---@field strands table<integer, boolean>
---@field settings table

---@param edits tousle.Edits
---@return table<string, tousle.Work>
---@return table<string, tousle.Edit> additions
local function work_of(edits)
  local all, additions = {}, {}
  for _, edit in ipairs(edits) do
    local work = all[edit.node] or { strands = {}, settings = {} }
    all[edit.node], work.placed = work, work.placed or seats.has_place(edit)
    if edit.add then additions[edit.as] = edit end
    if edit.set then work.settings[edit.set] = edit.value end
    for _, id in ipairs(holds.named(edit)) do
      if util.is_finite(id) then work.strands[id] = true end
    end
  end
  return all, additions
end

---@param made tousle.Notes
---@param address string
---@param work tousle.Work
---@param call tousle.Call that of the address; or a stand-in, if it has not been made yet
---@param input tousle.Value
local function note_work(made, address, work, call, input)
  local hold = made.holds[address] ---@type tousle.Hold?
  local id, level = work.settings.id, work.settings.level
  if input._node.type ~= "hair" then
    hold = nil
  elseif call.added and type(id) == "number" and names_groups(call.operator.name) then
    level = call.operator.name ~= "subdivide" and (tonumber(level) or 1) or nil
    if not (hold and hold.id == id and hold.level == level) then
      hold = holds.of_group(input, level, id)
    end
  else
    hold = next(work.strands) and holds.of_strands(hold, input, work.strands) or nil
  end
  made.holds[address] = hold
  local is_seated = work.placed or hold or call.within and not call.added and next(work.settings)
  local mesh, scalp = body_of(call, input)
  made.seats[address] = is_seated and (made.seats[address] or mesh and seats.measure(mesh, scalp))
    or nil
end

---Some edits with all the notes that they need, from a run that knew their nodes by these addresses.
---@param edits tousle.Edits
---@param replay tousle.Replay
---@return tousle.Edits
function notes.take(edits, replay)
  local made, all, additions = notes.copy(edits), work_of(edits)
  made.calls = outline_for(edits, replay)
  for _, kind in ipairs { "seats", "holds" } do
    for address in pairs(made[kind]) do
      if not all[address] then made[kind][address] = nil end
    end
  end
  for _, address in ipairs(util.sorted_keys(all)) do
    local call, addition = replay.by_address[address], additions[address]
    local input, above = call and call.sources[1], addition
    for _ = 1, not call and #edits or 0 do -- a new node has the roots of the last that was made
      if not above or replay.by_address[above.node] then break end
      above = additions[above.node]
    end
    if not call and above and replay.by_address[above.node] then
      input = replay.by_address[above.node].tip
      call = { added = addition, operator = { name = addition.add } } --[[@as any]]
    end
    if call and input then
      aside(function()
        note_work(made, address, all[address], call, input)
      end)
    end
  end
  local list = util.merge(edits)
  list.notes = made
  return list
end

return notes
