-- Progress on standard error, for work that lasts: a bar on a terminal, or lines for a program.

local core = require "tousle.native"
local errors = require "tousle.errors"
local task = require "tousle.graph.task"

local progress = {}

local WIDTH, PATIENCE = 30, 0.3
local shown, since = false, nil

function progress.clear()
  if shown then io.stderr:write("\r\27[K") end
  shown = false
end

---@param label? string
---@param fraction? number
local function draw(label, fraction)
  if not fraction then
    since = nil
    return progress.clear()
  end
  since = since or core.clock()
  if core.clock() - since < PATIENCE then return end
  local filled = math.floor(fraction * WIDTH + 0.5)
  local name = (label or "working"):gsub("%c", " "):sub(-36)
  io.stderr:write(
    ("\r[%s%s] %3d%% %s\27[K"):format(
      ("#"):rep(filled),
      (" "):rep(WIDTH - filled),
      math.floor(fraction * 100),
      name
    )
  )
  shown = true
end

---@param label? string
---@param fraction? number
local function report(label, fraction)
  if not fraction then return end
  io.stderr:write(("progress %.3f %s\n"):format(fraction, ((label or ""):gsub("%c", " "))))
end

---@param as_lines? boolean
function progress.install(as_lines)
  if as_lines then
    task.on_progress = report
    return
  end
  if not core.is_terminal(2) then return end
  task.on_progress = draw
  local warn = errors.on_warning
  ---@diagnostic disable-next-line: duplicate-set-field
  errors.on_warning = function(text)
    progress.clear()
    warn(text)
  end
end

return progress
