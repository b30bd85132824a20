-- Pictures of shots: contact sheets, playblasts, wedges side by side, and their movies.

local blur = require "tousle.render.blur"
local camera = require "tousle.render.camera"
local cell = require "tousle.shots.cell"
local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local process = require "tousle.system.process"
local render = require "tousle.render"
local shot_camera = require "tousle.shots.camera"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local pictures = {}

local SHEET_FRAMES, WEDGE_COLUMNS = 4, 4

-- The camera frames this many of each rig's hairs, which stand for the rest.
local FRAMED_HAIRS = 5000

-- The frames are sRGB, which shares the primaries of BT.709. Without tags, players guess.
local MOVIE = "-nostdin -v error -y -r %.10g -f concat -i %s.txt "
  .. "-vf scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,"
  .. "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 "
  .. "-threads 1 -bitexact -movflags +faststart+write_colr -f mp4 %s"

---The options of `render` for a shot, as given.
---@param sequence tousle.Sequence
---@param shot tousle.Shot
---@return table
function pictures.settings(sequence, shot)
  return util.merge(shot_camera.settings(sequence, shot), { quality = "draft" })
end

---One camera on some takes of a shot. Returns a function that draws a take at a frame.
---@param takes tousle.Cell[][]
---@param scale number of the sequence's size
---@param blurred? boolean whether it has the shot's motion blur
---@return fun(take: integer, frame: integer): any
local function shoot(takes, scale, blurred)
  local sequence, shot, place = takes[1][1].sequence, takes[1][1].shot, { label = "playblast" }
  local options, all = op.check(place, render.options, pictures.settings(sequence, shot)), {}
  options.size = util.map(options.size, function(side)
    return 2 * math.ceil(side * scale / 2)
  end)
  local scenes = util.map(takes, function(cells)
    local nodes = render.drawable(cell.visible(cells), place)
    local samples = {}
    for _, one in ipairs(cells) do
      local hair = one:values().hair
      if hair then samples[hair._node] = one:sample(FRAMED_HAIRS)._node end
    end
    for _, node in ipairs(nodes) do
      all[#all + 1] = samples[node] or node
    end
    return nodes
  end)
  local times = shot_camera.surveyed(sequence, shot)
  local goals = util.map(takes[1], function(one)
    return one.goal._node
  end)
  local framing = camera.track(all, goals, times, options, place)
  local timing = { fps = sequence.fps, blur = blurred and shot.blur }
  return function(take, frame)
    return blur.draw(frame, timing, place, function(seconds)
      return render.draw(scenes[take], seconds, options, framing(seconds), place)
    end)
  end
end

---@param store tousle.Store
---@param name string
---@param images any[]
---@param numbers integer[]
---@param columns integer
---@return string name
local function write(store, name, images, numbers, columns)
  local file = store:file(name)
  local job = core.sheet { pictures = images, numbers = numbers, columns = columns }
  task.await(core.write_png(task.await(job, file), { path = file.path }), file)
  return name
end

---Draws every frame into a folder, and makes a movie of them beside it if ffmpeg is on PATH.
---@param one tousle.Cell
---@param folder string
---@param draw fun(name: string, frame: integer)
---@param progress fun(fraction: number)
---@return string[] files
local function film(one, folder, draw, progress)
  local store, files, first, last = assert(one.store), {}, one.frames[1], one.frames[2]
  local list, fps = { "ffconcat version 1.0" }, one.sequence.fps
  store:clear_frames(folder)
  os.remove(store:path(folder .. ".mp4"))
  for frame = first, last do
    files[#files + 1] = ("%s/%04d.png"):format(folder, frame)
    list[#list + 1] = ("file %04d.png"):format(frame)
    draw(files[#files], frame)
    progress(#files / (last - first + 1))
  end
  local ffmpeg = process.find("ffmpeg")
  if not ffmpeg then return files end
  -- It runs among the frames, so that nothing in the folder's path is read as a pattern or protocol.
  local words, part = { ffmpeg }, ".tousle-0-0.part"
  for word in MOVIE:format(fps, part, part):gmatch("%S+") do
    words[#words + 1] = word
  end
  store:write(("%s/%s.txt"):format(folder, part), table.concat(list, "\n") .. "\n")
  local ok, output = process.run(words, store:path(folder))
  store:remove(("%s/%s.txt"):format(folder, part))
  if not (ok and os.rename(store:path(folder .. "/" .. part), store:path(folder .. ".mp4"))) then
    errors.raise({ label = "ffmpeg" }, "%s", process.summary(output))
  end
  files[#files + 1] = folder .. ".mp4"
  return files
end

---A contact sheet of a shot, and a picture of each of some frames that need a look.
---@param cells tousle.Cell[]
---@param folder string
---@param suspects integer[]
---@return string[] files
function pictures.sheet(cells, folder, suspects)
  local store, frames =
    assert(cells[1].store), shot_camera.spread(cells[1].shot.frames, SHEET_FRAMES)
  local draw = shoot({ cells }, 0.5)
  local images = util.map(frames, function(frame)
    return draw(1, frame)
  end)
  local files = { write(store, folder .. "/sheet.png", images, frames, SHEET_FRAMES) }
  store:clear_frames(folder .. "/flagged")
  draw = #suspects > 0 and shoot({ cells }, 1) or draw
  for _, frame in ipairs(suspects) do
    local name = ("%s/flagged/%04d.png"):format(folder, frame)
    files[#files + 1] = write(store, name, { draw(1, frame) }, { frame }, 1)
  end
  return files
end

---@param cells tousle.Cell[]
---@param folder string
---@param progress fun(fraction: number)
---@return string[] files
function pictures.playblast(cells, folder, progress)
  local draw = shoot({ cells }, 1, true)
  return film(cells[1], folder .. "/playblast", function(name, frame)
    write(assert(cells[1].store), name, { draw(1, frame) }, { frame }, 1)
  end, progress)
end

---Takes of one shot side by side, numbered from 1, through one camera.
---@param takes tousle.Cell[][]
---@param folder string
---@param progress fun(fraction: number)
---@return string[] files
function pictures.wedge(takes, folder, progress)
  local draw, columns =
    shoot(takes, 0.5, true), math.ceil(#takes / math.ceil(#takes / WEDGE_COLUMNS))
  return film(takes[1][1], folder .. "/wedge", function(name, frame)
    local images, numbers = {}, {}
    for take = 1, #takes do
      images[take], numbers[take] = draw(take, frame), take
    end
    write(assert(takes[1][1].store), name, images, numbers, columns)
  end, progress)
end

return pictures
