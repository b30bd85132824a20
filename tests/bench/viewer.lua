-- The viewer's rows of the benchmark: from a save or a gesture to arrays that are ready to draw.

local support = require "support"

local new_session = require("tousle.viewing")("session")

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

local brushing, steps = nil, 0

-- A step of a drag over the top of the head, after some finished strokes.
local function brush_row(name, strokes)
  local function stroke(index, length)
    local path = {}
    for k = 1, 8 do
      path[k] = { 0.08 * math.sin(index), 0.24 + 0.03 * math.cos(index * 0.7), -0.03 + length * k }
    end
    return { node = "+brush", append = "strokes", value = { path = path, strength = 0.1 } }
  end
  local function step()
    steps = steps + 1
    brushing.edits:preview(brushing.edits:changed(nil, stroke(0, 0.005 + 1e-5 * steps)))
    brushing:settle()
    assert(not brushing.failure, brushing.failure)
  end
  return {
    name = name,
    prepare = function()
      if not brushing or #brushing.edits.saved ~= strokes + 1 then
        local text = GROOM:gsub(":clump {}", "") .. "return { head, hair }"
        brushing = new_session(support.write(support.folder() .. "/groom.lua", text), {})
        brushing:settle()
        local list = { { node = "mannequin/drape", add = "brush", as = "+brush" } }
        for index = 1, strokes do
          list[index + 1] = stroke(index, 0.005)
        end
        brushing.edits:preview(list)
        brushing.edits:commit()
        step()
        step()
      end
      local before = brushing.items[2].data
      return step,
        function()
          assert(brushing.items[2].data ~= before and not next(brushing.replay.faults))
          return ("stroke %d, %d hairs; to reach: 50 ms"):format(
            strokes + 1,
            brushing.items[2].count
          )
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
