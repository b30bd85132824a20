local support = require "support"
local tousle = require "tousle"

local field = tousle.field
local ball = support.sphere(0.1, 48)
local cap = ball:scalp { mask = field.plane():above(0.01) }

-- The point of a strand at a height, on its way down.
local function at_height(points, y)
  for k = #points - 1, 1, -1 do
    if points[k][2] >= y then
      local t = (points[k][2] - y) / (points[k][2] - points[k + 1][2])
      return {
        points[k][1] + t * (points[k + 1][1] - points[k][1]),
        y,
        points[k][3] + t * (points[k + 1][3] - points[k][3]),
      }
    end
  end
end

describe("a partial mask", function()
  it("keeps the length wherever the operator does, and goes part of the way", function()
    local guides = cap:guides { count = 40, length = 0.3 }
    local combed = guides:comb {}
    for name, subject in pairs {
      comb = guides,
      drape = combed,
      loft = combed,
      roll = combed,
      rotate = combed,
      straighten = combed:drape {},
      displace = combed,
    } do
      local full = subject:diff(subject[name](subject, {})).max
      for _, mask in ipairs { 0.5, field.along { 1, 0 } * 0.5 } do
        local part = subject[name](subject, { mask = mask })
        assert.near(0.3, part:stats().length.min, 1e-4)
        assert.near(0.3, part:stats().length.max, 1e-4)
        local moved = subject:diff(part).max
        assert(moved > 0 and moved < full, name)
      end
    end
  end)
end)

describe("gather", function()
  local tie = { 0, 0.04, -0.11 }
  local tied = cap
    :guides({ count = 90, points = 120 })
    :gather { at = tie, radius = 0.01, tail = 0.4, spread = 0 }

  it("takes every strand over the head and through the tie", function()
    tousle.expect(tied, { inside = 0 })
    for i = 1, 90 do
      local strand, nearest = tied:strand(i), math.huge
      for _, point in ipairs(strand.points) do
        nearest = math.min(nearest, support.distance(point, tie))
      end
      assert(nearest < 0.011)
      assert.near(strand.attributes.tie + 0.4, support.length(strand.points), 0.02)
    end
  end)

  it("lets a braid and a twist part into their plies, and a bun stay by the tie", function()
    -- Two strands swing apart in each repeat of the pattern, unless they share a ply.
    for plies, plaited in pairs {
      [3] = tied:braid { radius = 0.03 },
      [2] = tied:twist { radius = 0.03, pitch = 0.1 },
    } do
      local first, together = plaited:strand(1).points, 0
      for i = 1, 90 do
        local points, furthest = plaited:strand(i).points, 0
        for y = -0.1, -0.2, -0.005 do
          furthest = math.max(furthest, math.abs(at_height(points, y)[1] - at_height(first, y)[1]))
        end
        together = together + (furthest < 0.022 and 1 or 0)
      end
      assert.near(90 / plies, together, 16)
    end
    local bun = tied:bun { radius = 0.03 }
    for i = 1, 90 do
      assert(support.distance(bun:strand(i).points[120], tie) < 0.045)
    end
    support.assert_fails(function()
      cap:guides({}):braid({}):count()
    end, "call gather first")
  end)
end)

describe("brush", function()
  local lawn = support.plane(0.2):scalp({}):guides { count = 400, length = 0.1 }
  local path = { { 0.05, 0.09, -0.1 }, { 0.09, 0.09, -0.1 } }

  it("combs the hair in reach along the path, and recombs it back", function()
    local combed = lawn:brush { { path = path, radius = 0.02 } }
    local report = lawn:diff(combed)
    assert(#report.changed > 10 and #report.changed < 45)
    local id = report.changed[1].id
    local points = combed:select({ ids = id }):strand(1).points
    assert(points[24][1] > points[1][1] + 0.01)
    local undone =
      lawn:brush { { path = path, radius = 0.02 }, { tool = "recomb", path = path, radius = 10 } }
    assert(lawn:diff(undone).max < 1e-5)
    assert.equal(1, #lawn:diff(lawn:brush { { path = path, radius = 0.02, ids = { id } } }).changed)
    for _, lost in ipairs {
      lawn:brush { { path = path, ids = { id, 999999 } } },
      lawn:select { ids = { id, 999999 } },
    } do
      assert.matches(
        "no strand has the id 999999",
        support.warnings(function()
          lost:evaluate()
        end)
      )
    end
  end)

  it("cuts where hair meets it, scales, and mirrors", function()
    local pair =
      tousle.hair { { { 0.05, 0, 0 }, { 0.05, 0.1, 0 } }, { { -0.05, 0, 0 }, { -0.05, 0.1, 0 } } }
    local cut = { tool = "cut", path = { { 0.05, 0.07, 0 } }, radius = 0.01 }
    assert.near(0.16, pair:brush({ cut }):stats().length.total, 1e-6)
    cut.mirror = true
    assert.near(0.12, pair:brush({ cut }):stats().length.total, 1e-6)
    local longer = pair:brush { { tool = "scale", scale = 1.5, path = { { 0.05, 0.1, 0 } } } }
    assert.near(0.15, longer:stats().length.max, 1e-6)
  end)

  it("edits a point by id, whatever the count", function()
    local function edited(count)
      local hair = lawn:grow { count = count, points = 5 }
      return hair,
        hair:edit {
          { id = hair:strand(7).id, point = 3, offset = { 0, 0, 0.01 } },
          keep_length = false,
        }
    end
    local before, after = edited(100)
    local report = before:diff(after)
    assert.equal(1, #report.changed)
    assert.near(0.01, report.max, 1e-7)
    assert.same(after:strand(7).points, select(2, edited(300)):strand(7).points)
  end)
end)

describe("sets of strands", function()
  local hair = cap:guides({ count = 200, points = 5 }):comb { direction = { 1, 0, 1 } }

  it("merge with distinct ids, and come apart again by layer, also from a file", function()
    local path = support.folder() .. "/layers.tousle"
    local both = hair:layer("under"):merge { hair:loft({}):layer "over" }
    tousle.expect(both:attach(ball:move { translate = { 1, 0, 0 } }), { root_gap = 1e-6 })
    both:save(path)
    both = tousle.hair(path)
    assert.same({ "over", "under" }, both:layers())
    assert.equal(both:count(), both:select({ layer = { "over", "under" } }):count())
    assert.equal(200, hair:diff(both:select { layer = "under" }).same)
    assert.equal(200, #hair:diff(both:select { layer = "under", invert = true }).added)
    support.assert_fails(function()
      both:select({ layer = "ovre" }):count()
    end, "did you mean 'over'")
  end)

  it("mirror one side exactly", function()
    local both = hair:mirror { keep = "right", x = 0 }
    local half = both:count() / 2
    assert.near(100, half, 10)
    for i = 1, half do
      local tip = both:strand(i).points[5]
      assert(both:strand(i).points[1][1] < 0)
      support.assert_close({ -tip[1], tip[2], tip[3] }, both:strand(half + i).points[5], 1e-7)
    end
    tousle.expect(both, { root_gap = 1e-5 })
  end)

  it("duplicate into bundles of the given radius", function()
    local bundles = hair:duplicate { count = 3, radius = 0.002 }
    assert.equal(200, hair:diff(bundles).same)
    for i = 201, 600, 13 do
      local original = hair:strand((i - 1) % 200 + 1)
      assert.equal(original.id, bundles:strand(i).attributes.clump)
      support.assert_close(original.points[5], bundles:strand(i).points[5], 0.002)
    end
  end)
end)

describe("expect", function()
  it("names what fails, where and by how much", function()
    local hair = cap:guides { count = 3000, points = 2 }
    tousle.expect(hair, { bare_scalp = 0.007, root_gap = 1e-6, inside = 0 })
    local patchy = hair:select {
      mask = field.ball({ center = { 0, 0.1, 0 }, radius = 0.02, per = "strand" }):below(1e-6),
    }
    assert.near(0.02, tousle.expect(patchy, { bare_scalp = 1 }).bare_scalp, 0.003)
    support.assert_fails(function()
      tousle.expect(hair, { root_gap = 1e-3, body = support.sphere(0.095, 256) })
    end, "styling_spec.lua", "root_gap is 5", "limit of 1 mm", "strand")
    local crossed = cap:guides({ count = 300 }):comb({ parting = "center" }):rotate { angle = 180 }
    assert(tousle.expect(crossed, { crossing = 1 }).crossing > 0.1)
  end)
end)

describe("the stock styles", function()
  local head = tousle.mannequin()
  for name, style in pairs(tousle.styles) do
    it(name .. " covers its scalp and stays out of the body", function()
      local groom = style(name == "grass" and support.plane(0.3) or head, { count = 3000 })
      assert.equal(3000, groom.hair:count())
      assert(groom.guides:count() > 100)
      tousle.expect(groom.hair, {
        inside = 0.001,
        root_gap = 1e-5,
        bare_scalp = ({ fur = 0.03, feathers = 0.03, lashes = 0.04 })[name] or 0.012,
      })
    end)
  end

  for name in
    ("layered fade quiff cornrows french_braid box_braids twist_out pigtails half_up lashes feathers"):gmatch "%S+"
  do
    it(name .. " simulates, follows and transfers", function()
      local groom = tousle.styles[name](head, { count = 300 })
      local moving = groom.guides:guides({ count = 60 }):attach(head:play "nod"):simulate {}
      local followed = groom.hair:follow(moving):at(0.1)
      local length = groom.hair:stats().length.mean
      assert.near(length, followed:stats().length.mean, 0.05 * length)
      local moved = groom.hair:transfer(head:move { translate = { 1, 0, 0 } })
      assert.near(groom.hair:strand(9).points[1][1] + 1, moved:strand(9).points[1][1], 2e-3)
    end)
  end

  it("are sized to the head", function()
    local file = support.folder() .. "/head.obj"
    head:save(file)
    local function length(unit)
      return tousle.styles
        .pixie(tousle.mesh(file, { unit = unit }), { count = 2000 }).hair
        :stats().length.mean
    end
    assert.near(2, length(2) / length(1), 0.05)
  end)
end)
