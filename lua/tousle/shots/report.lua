-- What a bake did, or would do: as data, and as the table for a terminal.

local grid = require "tousle.shots.grid"
local measures = require "tousle.shots.measures"
local names = require "tousle.shots.names"
local plan = require "tousle.shots.plan"
local products = require "tousle.shots.products"
local util = require "tousle.util"

local report = {}

local WIDEST_TABLE = 100
local SIGNS = { simulated = "+", reused = "=", failed = "x" }

---@class tousle.CellReport
---@field shot string
---@field rig string
---@field preset string
---@field status "simulated"|"reused"|"failed"
---@field why? string
---@field error? string
---@field cache? string
---@field resumed? number
---@field flags string[] the limits that it breaks
---@field measures? table<string, tousle.Peak> the worst frame of each
---@field hairs? { checked: integer, all: integer } of its dense hair

---@class tousle.Report
---@field simulated integer
---@field reused integer
---@field failed integer
---@field flagged integer
---@field cells tousle.CellReport[]
---@field errors string[] of pictures
---@field pictures integer the number drawn
---@field review? string the path of the review page
---@field slurm? table the job arrays that were submitted

---@param peaks tousle.Peak[]
---@return table<string, table>
local function by_name(peaks)
  local named = {}
  for _, peak in ipairs(peaks) do
    named[peak.name] = util.merge(peak, { over = peak.over or 0 })
    named[peak.name].name = nil
  end
  return named
end

---@param bake tousle.Plan
---@param done boolean whether the stale jobs have been done
---@return tousle.Report
function report.of(bake, done)
  local made = { simulated = 0, reused = 0, failed = 0, flagged = 0, cells = {}, errors = {} }
  made.pictures = 0
  for _, job in ipairs(bake.jobs) do
    if job.rig then
      local status = job.error and "failed" or job.simulates and "simulated" or "reused"
      local current = not job.error and (done or not job.stale)
      local record = current and bake.store:get(products.record(job.shot, job.rig, "check")) or {}
      local flags = util.map(measures.broken(record.peaks), measures.complaint)
      made[status], made.flagged = made[status] + 1, made.flagged + math.min(#flags, 1)
      table.insert(made.cells, {
        shot = job.shot.name,
        rig = job.rig.name,
        preset = grid.label(job.rig, job.shot),
        status = status,
        why = job.why,
        error = job.error,
        cache = job.cache and ("cache/%s.tousle"):format(job.cache),
        resumed = job.resumed,
        flags = flags,
        measures = record.peaks and by_name(record.peaks),
        hairs = record.hairs,
      })
    elseif job.error then
      table.insert(made.errors, ("%s: %s"):format(plan.title(job), job.error))
    elseif job.stale and not bake:blocked(job) then
      made.pictures = made.pictures + 1
    end
  end
  return made
end

---@param text string
---@return integer
local function width_of(text)
  return #text:gsub("[\128-\191]", "")
end

---@param rows string[][]
---@return string[] lines
---@return integer width
local function aligned(rows)
  local widths, total = {}, 0
  for _, row in ipairs(rows) do
    for column, text in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, width_of(text))
    end
  end
  for _, width in ipairs(widths) do
    total = total + width + 2
  end
  return util.map(rows, function(row)
    local padded = util.map(row, function(text, column)
      return names.shown(text)
        .. (column < #row and (" "):rep(widths[column] - width_of(text)) or "")
    end)
    return table.concat(padded, "  ")
  end),
    total
end

---Rigs by shots; or shots by rigs, if that would be too wide.
---@param sequence tousle.Sequence
---@param cells tousle.CellReport[]
---@return string[]
local function table_of(sequence, cells)
  local rows, columns = { { "rig", "default" } }, {}
  for index, rig in ipairs(sequence.rigs) do
    rows[index + 1] =
      { (rig.enabled and "[x] " or "[ ] ") .. rig.name, grid.preset_name(rig.preset) }
  end
  for _, one in ipairs(cells) do
    if not columns[one.shot] then
      columns[one.shot] = #rows[1] + 1
      for index, row in ipairs(rows) do
        row[#row + 1] = index == 1 and one.shot or "-"
      end
    end
    local sign = #one.flags > 0 and SIGNS[one.status] .. "!" or SIGNS[one.status]
    rows[sequence.rig_index:get(one.rig).index + 1][columns[one.shot]] = one.preset .. " " .. sign
  end
  local lines, width = aligned(rows)
  if width <= WIDEST_TABLE or #rows >= #rows[1] then return lines end
  return (
    aligned(util.map(rows[1], function(_, column)
      return util.map(rows, function(row)
        return row[column]
      end)
    end))
  )
end

---@param sequence tousle.Sequence
---@param made tousle.Report
---@param tense "done"|"planned"|"queued"
---@return string
function report.text(sequence, made, tense)
  local verb = ({ done = "simulated", planned = "to simulate", queued = "queued" })[tense]
  local lines, notes = table_of(sequence, made.cells), {}
  lines[#lines + 1] = ("(+ %s, = reused, x failed, ! needs a look, - left out)"):format(verb)
  for _, one in ipairs(made.cells) do
    local function note(what, text)
      notes[#notes + 1] = { one.shot, one.rig, what, text }
    end
    local resumed = one.resumed and ("; resumed at frame %.6g"):format(one.resumed) or ""
    if one.error then
      note("failed", one.error)
    elseif one.why then
      note(one.status == "simulated" and verb or "reused", one.why .. resumed)
    end
    for _, flag in ipairs(one.flags) do
      note("look", flag)
    end
  end
  local totals = ("%d %s, %d reused, %d failed"):format(
    made.simulated,
    verb,
    made.reused,
    made.failed
  )
  if made.flagged > 0 then totals = ("%s; %d to look at"):format(totals, made.flagged) end
  if made.pictures > 0 then
    totals = ("%s; %d %s"):format(totals, made.pictures, tense == "done" and "drawn" or "to draw")
  end
  local sections = { table.concat(lines, "\n") }
  for _, section in ipairs { aligned(notes), made.errors, { totals, made.review } } do
    if #section > 0 then sections[#sections + 1] = table.concat(section, "\n") end
  end
  return table.concat(sections, "\n\n") .. "\n"
end

return report
