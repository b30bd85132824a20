-- Works for a host, such as the Blender add-on: one request at a time, in one process, so that the
-- cache makes each small change quick. docs/host-protocol.md gives the protocol.

local cache = require "tousle.graph.cache"
local character = require "tousle.host.character"
local delivery = require "tousle.host.delivery"
local errors = require "tousle.errors"
local grooms = require "tousle.host.grooms"
local json = require "tousle.io.json"
local library = require "tousle.script.library"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local requests = require "tousle.host.requests"
local script = require "tousle.script"
local style = require "tousle.groom.style"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local host = {}

local EDITIONS_KEPT = 4

-- It starts each message, as in RFC 7464, and so tells them from whatever a script prints.
local RECORD = "\30"

---The styles and presets that a request may name, for the host's menus.
---@return table
function host.catalogue()
  local files = library.files("styles")
  return {
    styles = util.map(util.sorted_keys(files), function(name)
      local declared = style.declared[library.load("styles", name)] or {}
      return { name = name, doc = declared.doc or "", path = files[name] }
    end),
    presets = util.sorted_keys(library.files("presets")),
  }
end

---@param given any
---@param tell fun(message: table)
---@return table
local function work(given, tell)
  local request = requests.check(given)
  local figure = character.new(request)
  local groom = grooms.make(request, figure)
  script.diverted = nil
  tell { options = groom.options, presets = util.sorted_keys(library.files("presets")) }
  return delivery.write(request, groom)
end

---Carries out a request. The answer has an `error` if it failed, and always the files that it read.
---@param given any
---@param tell fun(message: table) takes the messages that come before the answer
---@return table
function host.answer(given, tell)
  local read, path, warn, show = {}, package.path, errors.on_warning, task.on_progress
  local watcher = { written = {}, modules = {} }
  function watcher.note(_, file)
    if type(file) == "string" and file:sub(1, #paths.root + 9) ~= paths.root .. "/scripts/" then
      read[file] = true
    end
  end
  ---@diagnostic disable-next-line: duplicate-set-field
  function errors.on_warning(text)
    tell { warning = text }
  end
  function task.on_progress(label, fraction)
    if fraction then tell { progress = fraction, label = paths.base(label or "") } end
  end
  script.begin("")
  script.folder, script.watcher = nil, watcher
  op.restart()
  cache.next_edition(EDITIONS_KEPT)

  local ok, result = pcall(work, given, tell)

  op.abandon()
  script.watcher, script.diverted, script.folder, style.on_call = nil, nil, nil, nil
  package.path, errors.on_warning, task.on_progress = path, warn, show
  for name in pairs(watcher.modules) do
    package.loaded[name] = nil
  end
  if not ok and errors.status(result) == "cancelled" then error(result, 0) end
  for file in pairs(watcher.written) do
    read[file] = nil
  end
  local answer = ok and result or { error = errors.explain(result) }
  return util.merge(answer, { done = true, read = util.sorted_keys(read) })
end

---Answers each line of `input`, until it ends.
---@param input file*
---@param output file*
function host.serve(input, output)
  local function tell(message)
    output:write(RECORD, json.encode(message), "\n")
    output:flush()
  end
  tell(host.catalogue())
  for line in input:lines() do
    if line:find("%S") then
      local ok, given = pcall(json.decode, line, 1, nil, nil)
      tell(host.answer(ok and given or line, tell))
      collectgarbage()
    end
  end
end

return host
