-- The shots that usd_plugin_check.py opens, and in expected.json what Tousle reads from each.

local json = require "dkjson"
local tousle = require "tousle"

local out, field = tousle.arg("out", "") .. "/", tousle.field
local head = tousle.mannequin()
local groom = tousle.styles.bob(head:scalp { hairline = "round" }, { count = 300 })
local hair =
  groom.hair:paint({ attribute = "flow", value = { 0, 0, 1 }, meaning = "vector" }):paint {
    attribute = "st",
    value = field.along(),
  }
local function turning(translate)
  return head:move {
    translate = translate,
    rotate = tousle.keys { [0] = { 0, 0, 0 }, [0.2] = { 0, 70, 10 } },
  }
end
local body, timing = turning(), { frames = { 1, 4 } }
local ball = { center = tousle.keys { [0] = { 0.2, 0, 0 }, [0.2] = { 0.1, 0, 0 } }, radius = 0.05 }
local following =
  hair:follow(groom.guides:attach(body):simulate { colliders = { body, ball }, preroll = 0 })

local paths = {}
local function save(name, value, options)
  value:save(out .. name .. ".tousle", options)
  paths[name] = out .. name .. ".tousle"
end
save("following", following, timing)
save("shutter", following, { frames = { 1, 4 }, fps = 30, shutter = { -0.25, 0.25 } })
save(
  "dense",
  following:paint { attribute = "wet", value = tousle.keys { [0] = 0, [1] = 1 } },
  timing
)
save("far", hair:attach(turning { 5000, 0, 0 }), timing)
save("still", following:at(0.1))
for _, name in ipairs { "attached", "following", "overlaid", "samples", "groom" } do
  paths["old_" .. name] = "tests/fixtures/1.0.0/" .. name .. ".tousle"
end

local expected = {}
for name, path in pairs(paths) do
  local shot, fps =
    tousle.hair((path:gsub("^tests", "../../tests"))), name == "shutter" and 30 or 24
  expected[name] = { path = path, frames = {} }
  for _, frame in ipairs { 0, 1, 1.25, 2, 2.7, 3, 9 } do
    local still, points, widths = shot:at(frame / fps), {}, {}
    for index = 1, still:count() do
      local strand = still:strand(index)
      for k, point in ipairs(strand.points) do
        points[#points + 1], widths[#widths + 1] = point, strand.widths[k]
      end
    end
    local first = still:strand(1)
    table.insert(expected[name].frames, {
      frame = frame,
      points = points,
      widths = widths,
      id = first.id,
      attributes = first.attributes,
    })
  end
end
local file = assert(io.open(out .. "expected.json", "w"))
file:write(json.encode(expected))
file:close()

local dense = tousle.styles.bob(head:scalp { hairline = "round" }, { count = 8000 }).hair
dense
  :follow(
    groom.guides:attach(
      head:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [5] = { 0, 300, 0 } } }
    )
  )
  :save(out .. "long.tousle", { frames = { 1, 120 } })
