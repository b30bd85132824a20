-- Dense hair that follows wet guides.

local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local below, above, field = motion.assert_below, motion.assert_above, tousle.field
local head = tousle.mannequin()
local groom = tousle.styles.bob(head:scalp { hairline = "round" }, { count = 4000 })
local guides = groom.guides:guides({ count = 80 }):attach(head)

local function brightness(hair, strand, point)
  local color = hair:strand(strand).attributes.color
  return type(color[1]) == "table" and color[point or 1][1] or color[1]
end

-- The number of 3 mm cells that the outer halves of the strands have points in.
local function cells(hair)
  local seen, count = {}, 0
  for i = 1, hair:count() do
    local points = hair:strand(i).points
    for k = math.floor(#points / 2), #points do
      local p = motion.scale(points[k], 1 / 0.003)
      local cell = math.floor(p[1]) + 1e3 * math.floor(p[2]) + 1e6 * math.floor(p[3])
      count, seen[cell] = count + (seen[cell] and 0 or 1), true
    end
  end
  return count
end

describe("wet", function()
  it("ropes hair together and darkens it, and keeps its roots and lengths", function()
    local wet = groom.hair:wet {}
    below(cells(wet), 0.7 * cells(groom.hair), "the number of cells")
    for i = 1, 4000, 150 do
      local before, after = groom.hair:strand(i).points, wet:strand(i).points
      support.assert_close(before[1], after[1], 1e-7)
      assert.near(support.length(before), support.length(after), 1e-5)
      below(brightness(wet, i), 0.75 * brightness(groom.hair, i), "the brightness")
    end
  end)

  it("does nothing at 0", function()
    below(motion.gap(groom.hair, groom.hair:wet { amount = 0 }), 1e-6, "the gap")
  end)
end)

describe("plain follow", function()
  it("wets dense hair under the Wet preset, also in a saved shot", function()
    local dry = groom.hair:follow(guides:simulate {})
    local wet = groom.hair:follow(guides:simulate { preset = "Wet" })
    below(cells(wet:at(0.5)), 0.9 * cells(dry:at(0.5)), "the number of cells")
    below(brightness(wet:at(0.5), 7), 0.75 * brightness(dry:at(0.5), 7), "the brightness")
    local path = support.folder() .. "/wet.tousle"
    wet:save(path, { frames = { 11, 12 } })
    below(motion.gap(wet:at(0.5), tousle.hair(path):at(0.5)), 1e-4, "the gap")
    assert.near(brightness(wet:at(0.5), 7), brightness(tousle.hair(path):at(0.5), 7), 1e-4)
  end)

  it("wets it when the guides come from a file", function()
    local path = support.folder() .. "/guides.tousle"
    for _, wetness in ipairs { 1, tousle.keys { [0.1] = 0, [0.2] = 1 } } do
      local sim = guides:simulate { wetness = wetness }
      sim:save(path, { frames = { 0, 6 } })
      for _, seconds in ipairs { 0, 0.25 } do
        local live, read = groom.hair:follow(sim), groom.hair:follow(tousle.hair(path))
        below(motion.gap(live:at(seconds), read:at(seconds)), 1e-4, "the gap")
        assert.near(brightness(live:at(seconds), 7), brightness(read:at(seconds), 7), 1e-4)
      end
      path = support.folder() .. "/keyed.tousle"
    end
  end)

  it("wets it where and when the guides are wet, on the simulation's clock", function()
    local left = field.plane({ normal = { 1, 0, 0 } }):above(0)
    local marked = guides:paint { attribute = "splashed", value = left * field.arc():above(0.05) }
    local soaking = tousle.keys { [0.1] = 0, [0.2] = 1 }
    local sim = marked:simulate { wetness = field.attribute "splashed" * soaking }
    local hair = groom.hair:follow(sim:retime { speed = 0.25 })
    local early, late, seen = hair:at(0.4), hair:at(0.8), 0
    for i = 1, 4000, 70 do
      local points = groom.hair:strand(i).points
      if math.abs(points[1][1]) > 0.04 and support.length(points) > 0.08 then
        local dry = brightness(groom.hair, i, #points)
        assert.near(dry, brightness(early, i, #points), 1e-5)
        assert.near(brightness(groom.hair, i), brightness(late, i), 1e-5)
        assert.equal(points[1][1] > 0, brightness(late, i, #points) < 0.75 * dry)
        seen = seen + 1
      end
    end
    above(seen, 10, "the number of hairs checked")
  end)
end)
