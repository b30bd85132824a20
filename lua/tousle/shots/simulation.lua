-- Simulates one cell into the cache. Progress is saved as checkpoints, each some frames and the
-- solver's state after them, so an interrupted bake loses little and gives the same bytes.

local archive = require "tousle.io.archive"
local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local graph = require "tousle.graph"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local simulation = {}

-- Frames are set down sooner than the clock asks once they hold this many points.
local MOST_HELD_POINTS = 4e6

---@class tousle.Part
---@field name string
---@field first integer an index in the cell's times
---@field last integer

---@param store tousle.Store
---@param name string
---@param state any
local function write_state(store, name, state)
  local file = store:file(name)
  formats.handler(file, "write", "state")(file, state)
end

---@param cell tousle.Cell
---@param name string
---@param first integer
---@param last integer
---@param sample fun(index: integer): any
local function write_frames(cell, name, first, last, sample)
  archive.write(cell.store:file(name), function(put)
    local track = { type = "hair", rest = put(graph.data(cell.goal._node)), samples = {} }
    local times = {}
    for index = first, last do
      times[#times + 1], track.samples[#times + 1] = cell.times[index], put(sample(index))
    end
    return { tracks = { value = track }, times = times, fps = cell.sequence.fps }
  end)
end

---The whole checkpoints that follow each other from the first frame. Gives the solver the state
---after the last of them.
---@param cell tousle.Cell
---@param folder string
---@return tousle.Part[]
local function resume(cell, folder)
  local store, parts, usable = assert(cell.store), {}, {}
  while true do
    local first = #parts > 0 and parts[#parts].last + 1 or 1
    local name = ("%s/%d"):format(folder, first)
    local verdict, record = store:check(name, cell:key())
    if verdict ~= "fresh" or not record then break end
    parts[#parts + 1] = { name = name, first = first, last = record.last }
  end
  for count = #parts, 1, -1 do
    local file, run = store:file(parts[count].name .. ".state"), cell.sim._node.run
    local ok, state = pcall(formats.handler(file, "read", "state"), file, {})
    local step = run:locate(cell.times[parts[count].last])
    if errors.status(state) == "cancelled" then error(state, 0) end
    if ok and task.now(core.state_timing(state), file).index == step then
      cache.put(run:key(step), state)
      for index = 1, count do
        usable[index] = parts[index]
      end
      break
    end
  end
  return usable
end

---@param cell tousle.Cell
---@param parts tousle.Part[]
---@param held table<integer, any> the frames after them
---@return fun(index: integer): any
local function reader(cell, parts, held)
  local at, manifest, get = 0, nil, nil
  return function(index)
    if held[index] then return held[index] end
    if at == 0 or index > parts[at].last then
      at = at + 1
      manifest, get = archive.open(cell.store:file(parts[at].name .. ".tousle"))
    end
    ---@cast manifest tousle.Manifest
    ---@cast get function
    return get("hair", manifest.tracks.value.samples[index - parts[at].first + 1])
  end
end

---Fills a cell's cache, from its last checkpoint if it has one.
---@param cell tousle.Cell
---@param interval number seconds of work between checkpoints
---@param progress fun(fraction: number)
---@return number? resumed the frame of that checkpoint
function simulation.bake(cell, interval, progress)
  local store, node, times = assert(cell.store), cell.sim._node, cell.times
  local stem = "cache/" .. cell:key()
  local folder, final = stem .. ".parts", cell:final_step()
  local parts, held, points = resume(cell, folder), {}, 0
  local done, since = #parts > 0 and parts[#parts].last or 0, core.clock()
  local resumed, ended = done > 0 and times[done] * cell.sequence.fps or nil, false
  for index = done + 1, #times do
    local step = node.run:locate(times[index])
    if step >= final and not ended then
      write_state(store, stem .. ".state", cell:final_state())
      ended = true
    end
    held[index] = graph.data(node, times[index], false)
    points = points + core.hair_info(held[index]).points
    progress(index / #times)
    -- None is taken in the last handle, so that a resumed run always passes the shot's end.
    if step < final and (core.clock() - since >= interval or points > MOST_HELD_POINTS) then
      local part = { name = ("%s/%d"):format(folder, done + 1), first = done + 1, last = index }
      write_frames(cell, part.name .. ".tousle", part.first, index, reader(cell, {}, held))
      write_state(store, part.name .. ".state", (node.run:state(step)))
      store:record(part.name, { key = cell:key(), last = index }, { part.name .. ".tousle" })
      if #parts > 1 then store:remove(parts[#parts - 1].name .. ".state") end
      parts[#parts + 1], held, points, done, since = part, {}, 0, index, core.clock()
    end
  end
  write_frames(cell, stem .. ".tousle", 1, #times, reader(cell, parts, held))
  local files = util.map({ ".tousle", ".state" }, function(extension)
    return stem .. extension
  end)
  store:record(stem, { key = cell:key() }, files)
  store:remove(folder)
  return resumed
end

return simulation
