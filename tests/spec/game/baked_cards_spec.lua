local game = require "support.game"
local support = require "support"
local tousle = require "tousle"

local field = tousle.field

-- Strands that leave a wall towards +Z, and hang in a plane 0.2 m square. `across` places each, from
-- -1 to 1.
local function curtain(count, across, z)
  local strands = {}
  for index = 1, count do
    local x = across(2 * (index - 0.5) / count - 1)
    strands[index] = support.curve(6, function(t)
      return { 0.1 * x, -0.2 * t, z or 0 }
    end)
    table.insert(strands[index], 1, { 0.1 * x, 0, (z or 0) - 1e-4 })
  end
  return tousle.hair(strands)
end

local function texel(cards, map, uv)
  local size = cards:stats().atlas
  return cards:atlas():map(map):pixel(math.floor(uv[1] * size) + 1, math.floor(uv[2] * size) + 1)
end

-- The alpha of a picture from the front, 0.2 m square, as a function of X half way down.
local function coverage(scene)
  local path = support.folder() .. "/front.png"
  tousle.render(scene, path, {
    size = 40,
    background = false,
    camera = { position = { 0, -0.1, 4 }, target = { 0, -0.1, 0 }, fov = math.deg(0.05) },
  })
  local picture = tousle.image(path)
  return function(x)
    return picture:pixel(math.floor(20 + 200 * x) + 1, 20)[4]
  end
end

local function same(x)
  return x
end

describe("baked cards", function()
  local cards = game.hair:cards { triangles = 3000, resolution = 512 }

  it("keep their outline, their atlas and the scalp hidden at lower levels", function()
    for budget, least in pairs { [1250] = 0.95, [400] = 0.9 } do
      local level = cards:decimate { triangles = budget }
      local kept, stats = level:overlap(cards, { size = 160, views = 4 }).min, level:stats()
      assert.is_true(kept > least, kept)
      assert.is_true(stats.triangles <= budget and stats.bare < 0.02, stats.bare)
      assert.equal(cards:atlas():hash(), level:atlas():hash())
    end
  end)

  it("cover what their strands do, and leave their gaps open", function()
    -- Each side has 1,600 strands of 0.025 mm side by side in 80 mm, so they cover half.
    local hair = curtain(3200, function(x)
      return 0.8 * x + (x < 0 and -0.2 or 0.2)
    end):width { root = 2.5e-5 }
    local alpha = coverage(hair:cards { count = 1, resolution = 128 })
    assert.near(0, alpha(0), 0.02)
    for _, x in ipairs { -0.06, -0.04, 0.04, 0.06 } do
      assert.near(0.55, alpha(x), 0.1) -- strands are drawn a tenth wider
    end
  end)

  it("keep the outline of their strands, and hide the scalp", function()
    local found = cards:overlap(game.hair, { size = 160, views = 2 })
    assert.is_true(found.min > 0.92, found.min)
    assert.is_true(found.bare < 0.02 and cards:stats().bare < 0.02, found.bare)
  end)

  it("never mix regions, even where those mingle", function()
    local side = field.random():above(0.5)
    local hair = game.hair
      :paint({ attribute = "region", value = 1 + side, meaning = "index" })
      :paint { attribute = "color", value = { 0.5, 0.5, 0.5 + 0.002 * field.attribute "region" } }
    local seen = {}
    for _, vertex in
      ipairs(game.vertices(hair:cards { count = 20, kind = "over", resolution = 128 }))
    do
      seen[("%.5f"):format(vertex.color[3])] = true
    end
    assert.equal(2, #require("tousle.util").sorted_keys(seen))
  end)

  it("lay their true shape flat in the atlas, so that no strand kinks", function()
    local fan = {}
    for index = 1, 3000 do
      fan[index] = support.curve(8, function(t)
        return { (index / 1500 - 1) * (0.005 + 0.03 * t * t), -0.2 * t, 0 }
      end)
    end
    local rows = tousle.hair(fan):cards({ count = 1, divisions = 6, resolution = 128 }):card(1).rows
    local function scale(row)
      return (row[#row].uv[1] - row[1].uv[1])
        / support.distance(row[#row].position, row[1].position)
    end
    assert.is_true(game.span(rows[7])[1] ^ 2 > 9 * game.span(rows[1])[1] ^ 2)
    for _, row in ipairs(rows) do
      assert.near(1, scale(row) / scale(rows[1]), 1e-3)
    end
  end)

  it("have a cap that is open only where no hair grows", function()
    local cap = cards:card(1)
    assert.is_true(cap.cap)
    for _, vertex in ipairs(cap.rows[#cap.rows]) do
      assert.is_true(texel(cards, "alpha", vertex.uv)[1] < 0.1)
    end
    assert.is_true(texel(cards, "alpha", cap.rows[1][1].uv)[1] > 0.9)
    local spot = field.ball { center = cap.rows[1][1].position, radius = 0.03 }
    local upright = game.head
      :scalp({ mask = field.plane({ normal = { 0, 1, -0.6 } }):above(0) })
      :guides { count = 4000, points = 3, length = 0.05 }
    local patchy = upright:cards { triangles = 600, mask = 1 - spot:above(0.01), resolution = 256 }
    support.warnings(function()
      cap = patchy:card(1)
    end)
    assert.is_true(cap.cap and texel(patchy, "alpha", cap.rows[1][1].uv)[1] < 0.1)
  end)

  it("leave baby hairs to the cap, so that no tuft stands alone on the skin", function()
    local baby = field.random():above(0.9)
    local hair = game.hair:paint { attribute = "layer_baby_hairs", value = baby }
    assert.equal(0, hair:cards({ mask = field.attribute "layer_baby_hairs" }):count())
  end)

  it("are darker inside the groom than outside it", function()
    local fur =
      game.head:scalp({}):guides({ count = 30000, points = 3, length = 0.05 }):width { root = 1e-3 }
    local made = fur:cards {
      count = 40,
      divisions = 8,
      cap = false,
      mask = field.plane():above(0.09),
      resolution = 256,
    }
    support.warnings(function() -- most of the ball is bare
      made:evaluate()
    end)
    local function mean_occlusion(number)
      local sum = 0
      for index = 1, 40 do
        local row = made:card(index).rows[number]
        sum = sum + texel(made, "occlusion", { (row[1].uv[1] + row[2].uv[1]) / 2, row[1].uv[2] })[1]
      end
      return sum / 40
    end
    assert.is_true(mean_occlusion(3) < 0.7 * mean_occlusion(8))
  end)

  it("cross at right angles along a ringlet", function()
    local strands = {}
    for index = 1, 3000 do
      local radius, phase = 0.008 + 0.003 * (index * 0.618 % 1), 0.5 * index / 3000
      strands[index] = support.curve(48, function(t)
        return { radius * math.cos(30 * t + phase), -0.2 * t, radius * math.sin(30 * t + phase) }
      end)
    end
    local made = tousle.hair(strands):cards { triangles = 30, resolution = 128 }
    assert.equal(2, made:count())
    local spans = {}
    for index = 1, 2 do
      local rows = made:card(index).rows
      spans[index] = game.unit(game.span(rows[#rows - 1]))
    end
    assert.near(0, support.dot(spans[1], spans[2]), 0.45)
  end)

  it("take an artist's controls, with the same texture", function()
    local hair = curtain(3000, same)
    local function made(width)
      return hair:cards { count = 1, divisions = 2, width = width, resolution = 128 }
    end
    local row = made(0.05):card(1).rows[2]
    assert.near(0.05, support.distance(row[1].position, row[#row].position), 1e-6)
    assert.equal(made(0.05):atlas():hash(), made(0.02):atlas():hash())
  end)

  it("move to the tiles of an atlas that has them", function()
    local moved, tiles = cards:texture(game.atlas), game.atlas:stats().tiles
    for index = 1, moved:count(), 9 do
      local card, inside = moved:card(index), false
      local first, last = card.rows[1][1].uv, card.rows[#card.rows][#card.rows[1]].uv
      for name, tile in pairs(tiles) do
        local corners = { first[1], first[2], last[1], last[2] }
        local gap = 0
        for side = 1, 4 do
          gap = math.max(gap, math.abs(corners[side] - tile[side]))
        end
        inside = inside or gap < 1e-5 and card.cap == (name == "cap")
      end
      assert.is_true(inside, index)
    end
  end)

  it("are the same on any number of threads", function()
    local hashes, usual = {}, tousle.configure().threads
    for index, threads in ipairs { 1, 3 } do
      tousle.configure { threads = threads }
      require("tousle.graph.cache").clear()
      hashes[index] = game.hair:cards({ triangles = 600, resolution = 256 }):hash()
    end
    tousle.configure { threads = usual }
    assert.equal(hashes[1], hashes[2])
  end)
end)

describe("an artist's atlas", function()
  local line = curtain(1, same)
  local function flat(color, size)
    local path = support.folder() .. "/flat.png"
    tousle.render(game.head, path, {
      size = size or 8,
      background = color,
      camera = { position = { 0, 0, 1 }, target = { 0, 0, 2 } },
    })
    return path
  end
  local function card(atlas, options)
    options = options or {}
    options.atlas, options.divisions, options.width, options.orient = atlas, 1, 0.1, { 0, 0, 1 }
    return line:cards(options)
  end

  it("has their pictures' values, at a size that holds them", function()
    local atlas = tousle.atlas {
      color = flat({ 0.8, 0.4, 0.2 }, { 130, 20 }),
      alpha = flat { 0.6, 0.6, 0.6 },
      id = flat { 1, 1, 1 },
    }
    assert.equal(256, atlas:stats().size)
    support.assert_close({ 0.8, 0.4, 0.2, 0.6 }, atlas:map("color"):pixel(9, 200), 0.003)
    support.assert_close({ 0.5, 0.5, 1, 0.8 }, atlas:map("data"):pixel(9, 200), 0.003)
  end)

  it("gives cards its tiles, and the nearest like one for a tile that it lacks", function()
    local layout = { dense = { 0, 0, 0.5, 1 }, sparse = { 0.5, 1, 0.75, 0 } }
    local atlas =
      tousle.atlas { color = flat { 1, 0, 0 }, alpha = flat { 1, 1, 1 }, layout = layout }
    local rows = card(atlas, { tile = "wisp_wavy" }):card(1).rows
    assert.same({ { 0.5, 1 }, { 0.75, 0 } }, { rows[1][1].uv, rows[2][2].uv })
    assert.same({ 1, 1, 1 }, rows[1][1].color)
    assert.equal(0, game.cards({ triangles = 1500, atlas = atlas }):stats().caps)
  end)

  it("blends in a picture: two layers that each let half through leave a quarter", function()
    local atlas = tousle.atlas { alpha = flat { 0.5, 0.5, 0.5 } }
    assert.near(0.5, coverage(card(atlas))(0), 0.04)
    assert.near(0.75, coverage(card(atlas):merge(card(atlas, { lift = 0.01 })))(0), 0.04)
  end)

  it("says what is wrong with it", function()
    support.assert_fails(function()
      tousle.atlas { layout = { dense = { 0, 0, 1, 1 } } }
    end, "'layout' is for your own pictures")
    support.assert_fails(function()
      tousle.atlas { alpha = flat { 1, 1, 1 }, layout = { dence = { 0, 0, 1, 1 } } }
    end, "dense")
    support.assert_fails(function()
      tousle.atlas({ color = support.folder() .. "/none.png" }):stats()
    end, "none.png")
    assert.matches(
      "no alpha",
      support.warnings(function()
        tousle.atlas({ color = flat { 0, 1, 1 } }):evaluate()
      end)
    )
  end)
end)
