-- The undo history on disk, in NAME.undo beside the script. A step is a whole side file. Steps share
-- most of their lines, so the first line here gives each as runs of the numbered lines that follow,
-- and with any change that the step made to the script's setup table.

local core = require "tousle.native"
local errors = require "tousle.errors"
local json = require "tousle.io.json"
local side_file = require "tousle.edits.side_file"
local task = require "tousle.graph.task"
local util = require "tousle.util"

---@class viewer.Revision
---@field list? tousle.Edits absent until a step from the file is needed
---@field runs? integer[] pairs of a first and a last line
---@field change? viewer.Change

---@class viewer.History
---@field path string
---@field was_read? boolean
---@field private lines string[]
---@field private numbers table<string, integer> by line
local History = {}
History.__index = History

local VERSION, MOST_BYTES, MOST_LINES = 1, 128 * 2 ^ 20, 1e6

---@param step viewer.Revision
---@return string[]
function History:lines_of(step)
  if not step.runs then return side_file.lines(step.list) end
  local lines = {}
  for index = 1, #step.runs, 2 do
    for number = step.runs[index], step.runs[index + 1] do
      lines[#lines + 1] = self.lines[number]
    end
  end
  return lines
end

---@param step viewer.Revision
---@return integer[]
function History:runs_of(step)
  if step.runs then return step.runs end
  local runs = {}
  for _, line in ipairs(self:lines_of(step)) do
    local number = self.numbers[line] or #self.lines + 1
    self.lines[number], self.numbers[line] = line, number
    if runs[#runs] ~= number - 1 then
      runs[#runs + 1] = number
      runs[#runs + 1] = number
    end
    runs[#runs] = number
  end
  step.runs = runs
  return runs
end

---A step's edits, or nil if its lines are damaged.
---@param step viewer.Revision
---@return tousle.Edits?
function History:list_of(step)
  if step.list then return step.list end
  local ok, list = pcall(side_file.parse, table.concat(self:lines_of(step), "\n"), self.path)
  if not ok then errors.pass_on(list) end
  step.list = ok and list or nil
  return step.list
end

---@param a viewer.Revision
---@param b viewer.Revision
---@return boolean
function History:are_same(a, b)
  return table.concat(self:lines_of(a), "\n") == table.concat(self:lines_of(b), "\n")
end

---Numbers afresh only the lines that some steps use.
---@param steps viewer.Revision[]
function History:compact(steps)
  local renumbered, lines, used = {}, {}, {}
  for _, step in ipairs(steps) do
    for index = 1, #(step.runs or {}), 2 do
      local first = step.runs[index]
      used[first] = math.max(used[first] or 0, step.runs[index + 1])
    end
  end
  local last = 0
  self.numbers = {}
  for number, line in ipairs(self.lines) do
    last = math.max(last, used[number] or 0)
    if number <= last then
      lines[#lines + 1] = line
      renumbered[number], self.numbers[line] = #lines, #lines
    end
  end
  self.lines = lines
  for _, step in ipairs(steps) do
    step.runs = step.runs
      and util.map(step.runs, function(number)
        return renumbered[number]
      end)
  end
end

---@param steps viewer.Revision[] in order of time
---@param now integer which of them the side file holds
function History:write(steps, now)
  self:compact(steps)
  local runs = util.map(steps, function(step)
    return self:runs_of(step)
  end)
  local changes = util.map(steps, function(step)
    return step.change or false
  end)
  local head = json.encode(
    { tousle_undo = VERSION, now = now, steps = runs, changes = changes },
    { first = { "tousle_undo" } }
  )
  local text = head .. "\n" .. table.concat(self.lines, "\n") .. "\n"
  task.now(core.write_text { path = self.path, text = text }, { label = self.path })
end

---@param runs any
---@param most integer
---@return boolean
local function is_step(runs, most)
  local count = 0
  for index = 1, type(runs) == "table" and #runs or 0, 2 do
    local first, last = runs[index], runs[index + 1]
    if type(first) ~= "number" or type(last) ~= "number" then return false end
    if first % 1 ~= 0 or last % 1 ~= 0 or first < 1 or last < first or last > most then
      return false
    end
    count = count + last - first + 1
  end
  return count > 0 and count <= MOST_LINES
end

---The steps in the file, and which was the present one. There are none if it is missing or damaged.
---@return viewer.Revision[]
---@return integer
function History:read()
  local kind, _, size = core.stat(self.path)
  local file = kind == "file" and size <= MOST_BYTES and io.open(self.path, "rb")
  if not file then return {}, 0 end
  local ok, head = pcall(json.decode, file:read("*l") or "")
  local lines, steps = {}, {}
  for line in (file:read("*a") or ""):gmatch("[^\r\n]+") do
    lines[#lines + 1] = line
  end
  file:close()
  head = ok and type(head) == "table" and head.tousle_undo == VERSION and head or {}
  for index, runs in ipairs(type(head.steps) == "table" and head.steps or {}) do
    if not is_step(runs, #lines) then return {}, 0 end
    local change = type(head.changes) == "table" and head.changes[index]
    local is_whole = type(change) == "table"
      and type(change.undo) == "table"
      and type(change.redo) == "table"
    steps[index] = { runs = runs, change = is_whole and change or nil }
  end
  if not steps[head.now or 0] then return {}, 0 end
  self.lines = lines
  return steps, head.now
end

---@param script string
---@return viewer.History
return function(script)
  local path = side_file.path(script):gsub("edits$", "undo")
  return setmetatable({ path = path, lines = {}, numbers = {} }, History)
end
