-- The side file: what was done by hand to a script's graph, kept beside the script as data.
-- Its first line gives the version, and every other is one edit or one note, as a JSON object.

local core = require "tousle.native"
local errors = require "tousle.errors"
local json = require "tousle.io.json"
local note_lines = require "tousle.edits.note_lines"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local side_file = {}

---An edit names a call by its address, and has one of the other members that are marked as verbs.
---@class tousle.Edit
---@field node string
---@field set? string verb: the option, such as "air.drag", that becomes `value`
---@field scale? string verb: the option that is multiplied by `value`, a number or a curve
---@field shift? string verb: the vector option that `value` is added to
---@field append? string verb: the list option that gains `value`
---@field paint? string verb: the field option that the stroke in `value` multiplies
---@field ball? string verb: the field option that is confined to the ball in `value`
---@field bypass? boolean verb: the call returns its first input
---@field add? string verb: an operator to call on the result, whose address is `as`
---@field branch? boolean what `add` makes stands beside the result, and not in its place
---@field show? string verb: the name that the result has in the scene
---@field input? integer verb: the input that becomes the result of the call at `from`
---@field preset? string verb: what `rig` has in `shot` of the script's sequence, or "off"
---@field shot? string
---@field rig? string
---@field value? any
---@field was? any what the script gave the option then; once that changes, the script wins
---@field muted? boolean a stroke, or another item, that is kept and not applied
---@field as? string
---@field from? string

local VERSION, MOST_BYTES, DEEPEST = 2, 64 * 2 ^ 20, 8
local HEADER = ('{"tousle_edits":%d}'):format(VERSION)

---For each verb, the types of the members that it needs.
local VERBS = {
  set = { set = "string", value = "any" },
  scale = { scale = "string", value = "any" },
  shift = { shift = "string", value = "table" },
  append = { append = "string", value = "any" },
  paint = { paint = "string", value = "table" },
  ball = { ball = "string", value = "table" },
  bypass = { bypass = "boolean" },
  add = { add = "string", as = "string" },
  show = { show = "string" },
  preset = { preset = "string", shot = "string", rig = "string" },
  input = { input = "number", from = "string" },
}
local OPTIONAL = { set = "was", scale = "was", shift = "was", add = "branch" }
for _, verb in ipairs { "append", "paint", "ball" } do
  OPTIONAL[verb] = "muted"
end
local FIRST =
  util.words "node set scale shift append paint ball bypass add as branch show input from shot rig preset muted"
local EDIT = { __jsonorder = FIRST }
-- Inside a value, what says most about it comes first, and a long path last.
local VALUE =
  { first = util.words "tool keys id at center radius strength scale value mirror remove" }

---@param script string
---@return string
function side_file.path(script)
  return script:gsub("%.[Ll][Uu][Aa]$", "") .. ".edits"
end

---@param edit tousle.Edit
---@return string?
function side_file.verb(edit)
  for _, name in ipairs(FIRST) do
    if VERBS[name] and edit[name] ~= nil then return name end
  end
end

---@param value any
---@param depth integer
---@return string? what it holds that data may not
local function stray_in(value, depth)
  if type(value) == "number" and not util.is_finite(value) then
    return "a number that is too large"
  end
  if type(value) ~= "table" then return nil end
  if value == json.null or depth > DEEPEST then
    return value == json.null and "null" or "too many levels"
  end
  for _, part in pairs(value) do
    local stray = stray_in(part, depth + 1)
    if stray then return stray end
  end
end

---@param line string
---@return table object empty if there is a fault
---@return string? fault
local function decode(line)
  local ok, value, after = pcall(json.decode, line, 1, json.null, nil, nil)
  if not (ok and line:find("^%s*{")) then return {}, "it is not one JSON object" end
  local wrong = not value and after or line:find("%S", after)
  if wrong then return {}, ("it is not one JSON object, from column %d on"):format(wrong) end
  local stray = stray_in(value, 0)
  if stray then return {}, "it holds " .. stray end
  return value
end

---@param edit table
---@return string? what is wrong with it
local function fault_of(edit)
  local verb = side_file.verb(edit)
  if not verb then return "it needs one of " .. table.concat(util.sorted_keys(VERBS), ", ") end
  local members = util.merge(VERBS[verb], { node = "string" })
  for _, name in ipairs(util.sorted_keys(members)) do
    if edit[name] == nil then return ("it needs '%s'"):format(name) end
    if members[name] ~= "any" and type(edit[name]) ~= members[name] then
      return ("'%s' must be a %s"):format(name, members[name])
    end
  end
  local factor = not edit.scale and 1 or edit.value
  if type(factor) ~= "number" and type(type(factor) == "table" and factor.along) ~= "table" then
    return "'value' must be a number, or a curve like {\"along\":[1,0]}"
  end
  for _, name in ipairs(util.sorted_keys(edit)) do
    if not members[name] and name ~= OPTIONAL[verb] then
      return ("%s has no place beside '%s'"):format(errors.describe(name), verb)
    end
  end
end

---The edits in the text of a side file, with its notes. A damaged one is refused whole.
---@param text string
---@param path string for errors
---@return tousle.Edits
function side_file.parse(text, path)
  text = text:gsub("^\239\187\191", ""):gsub("\r\n?", "\n")
  local edits, notes = {}, { calls = {}, seats = {}, holds = {} }
  local number, version = 0, nil
  for line in (text .. "\n"):gmatch("([^\n]*)\n") do
    number = number + 1
    if line:find("%S") then
      local place, edit, fault = { where = ("%s:%d"):format(path, number) }, decode(line)
      if version then
        local is_note = false
        if version > 1 and not fault then
          is_note, fault = note_lines.read(notes, edit)
        end
        fault = fault or not is_note and fault_of(edit)
        local kind = is_note and "a note" or "an edit"
        if fault then errors.raise(place, "not %s: %s; mend or delete the line", kind, fault) end
        edits[#edits + 1], edits.notes =
          not is_note and edit or nil, is_note and notes or edits.notes
      elseif type(edit.tousle_edits) ~= "number" then
        errors.raise(place, "a side file starts with %s; mend it or move it away", HEADER)
      elseif edit.tousle_edits ~= VERSION and edit.tousle_edits ~= 1 then
        local said = edit.tousle_edits
        errors.raise(place, "is version %.10g; this Tousle reads 1 to %d", said, VERSION)
      end
      version = version or edit.tousle_edits
    end
  end
  return edits
end

---The edits in a file, or none if there is no file.
---@param path string
---@return tousle.Edits
function side_file.read(path)
  local kind, _, size = core.stat(path)
  if not kind then return {} end
  local file = kind == "file" and size <= MOST_BYTES and io.open(path, "rb")
  if not file then errors.raise({ label = path }, "cannot be read as a file of up to 64 MB") end
  ---@cast file file*
  local text = file:read("*a") or ""
  file:close()
  if not text:gsub("^\239\187\191", ""):find("%S") then -- which `write` never leaves
    errors.warn({ label = path }, "is empty, so no hand edits apply; restore it, or delete it")
  end
  return side_file.parse(text, path)
end

local known = setmetatable({}, { __mode = "k" }) -- edits never change, so each is encoded once

---The lines of a side file: its version, the edits, and then the notes.
---@param edits tousle.Edits
---@return string[]
function side_file.lines(edits)
  local lines = { HEADER }
  for index, edit in ipairs(edits) do
    known[edit] = known[edit] or json.encode(setmetatable(util.merge(edit), EDIT), VALUE)
    lines[index + 1] = known[edit]
  end
  for _, line in ipairs(edits[1] and edits.notes and note_lines.write(edits.notes) or {}) do
    lines[#lines + 1] = line
  end
  return lines
end

---Replaces the file, or removes it if there are no edits.
---@param path string
---@param edits tousle.Edits
function side_file.write(path, edits)
  if #edits == 0 then
    local removed, message = os.remove(path)
    if not removed and core.stat(path) then error(message, 0) end
    return
  end
  local text = table.concat(side_file.lines(edits), "\n") .. "\n"
  task.now(core.write_text { path = path, text = text }, { label = path })
end

return side_file
