-- The viewer's rows of the benchmark: from a save or a gesture to arrays that are ready to draw.

local support = require "support"

local new_session = require("tousle.cli.viewing")("session")

local GROOM = [[
local tousle = require "tousle"
local head = tousle.mannequin()
local guides = head:scalp { hairline = "round" }:guides { count = 500, points = 24 }:comb {}:drape {}
local hair = guides:grow { count = 100000, points = 32 }:clump {}
]]

local session, saves = nil, 0

local function save()
  saves = saves + 1
  local text = ("%sreturn { head, hair:curl { radius = %g } }"):format(GROOM, 0.004 + 1e-5 * saves)
  session = session or new_session(support.folder() .. "/groom.lua", {})
  assert(os.rename(support.write(session.path .. "~", text), session.path))
  session:settle()
end

local function stroke(index, length)
  local path = {}
  for k = 1, 8 do
    path[k] = { 0.08 * math.sin(index), 0.24 + 0.03 * math.cos(index * 0.7), -0.03 + length * k }
  end
  return { node = "+brush", append = "strokes", value = { path = path, strength = 0.1 } }
end

local steppers, steps = {}, 0

-- Takes one step of a drag over the top of the head, after some finished strokes.
local function stepper(strokes)
  if steppers[strokes] then return steppers[strokes] end
  local text = GROOM:gsub(":clump {}", "") .. "return { head, hair }"
  local brushing = new_session(support.write(support.folder() .. "/groom.lua", text), {})
  brushing:settle()
  local list = { { node = "mannequin/drape", add = "brush", as = "+brush" } }
  for index = 1, strokes do
    list[index + 1] = stroke(index, 0.005)
  end
  brushing.edits:preview(list)
  brushing.edits:commit()
  steppers[strokes] = function()
    local before = brushing.items[2].data
    steps = steps + 1
    brushing.edits:preview(brushing.edits:changed(nil, stroke(0, 0.005 + 1e-5 * steps)))
    brushing:settle()
    assert(not brushing.failure, brushing.failure)
    assert(brushing.items[2].data ~= before and brushing.items[2].count == 100000)
    assert(not next(brushing.replay.faults))
  end
  for _ = 1, 3 do
    steppers[strokes]()
  end
  return steppers[strokes]
end

-- Steps are taken in turn, so that a busy machine slows both alike.
local function against_first(strokes)
  local ratios = {}
  for round = 1, 21 do
    local seconds = {}
    for index, step in ipairs { stepper(0), stepper(strokes) } do
      collectgarbage()
      local clock = os.clock()
      step()
      seconds[index] = os.clock() - clock
    end
    ratios[round] = seconds[2] / seconds[1]
  end
  table.sort(ratios)
  return ("; %.2f of the first, taken in turn"):format(ratios[11])
end

local function brush_row(name, strokes)
  return {
    name = name,
    prepare = function()
      return stepper(strokes),
        function()
          local text = ("stroke %d, 100000 hairs; to reach: 50 ms"):format(strokes + 1)
          return text .. (strokes > 0 and against_first(strokes) or "")
        end
    end,
  }
end

return {
  brush_row("brush-1", 0),
  brush_row("brush-1000", 999),
  {
    name = "reload",
    prepare = function()
      save()
      local before = session.items[2].data
      return save,
        function()
          local fresh = 0
          for _, cost in pairs(session.costs) do
            fresh = fresh + (cost.fresh and 1 or 0)
          end
          assert(not session.failure and fresh == 1 and session.items[2].data ~= before)
          return ("1 node of %d, %d hairs; to reach: 100 ms"):format(
            #session.replay.calls,
            session.items[2].count
          )
        end
    end,
  },
}
