local game = require "support.game"
local support = require "support"
local tousle = require "tousle"

local field = tousle.field

describe("a card's controls", function()
  local line = tousle.hair { { { 0, 0, 0 }, { 0, -0.2, 0 } } }
  local function rows(options)
    options.divisions, options.width = 4, options.width or 0.02
    options.orient = options.orient or { 0, 0, 1 }
    return game.cards(options, line):card(1).rows
  end

  it("give a flat strip of the divisions and width that are asked for", function()
    local card = rows {}
    assert.equal(5, #card)
    for index, row in ipairs(card) do
      support.assert_close({ -0.01, -0.05 * (index - 1), 0 }, row[1].position, 1e-6)
      support.assert_close({ 0.02, 0, 0 }, game.span(row), 1e-6)
    end
  end)

  it("taper, bulge, and take a field for the width", function()
    support.assert_close({ 0.005, 0, 0 }, game.span(rows({ taper = 0.75 })[5]), 1e-6)
    local bulged = rows { bulge = 0.5, bulge_at = 0.25 }
    for index, width in pairs { 0.02, 0.03, [5] = 0.02 } do
      support.assert_close({ width, 0, 0 }, game.span(bulged[index]), 1e-6)
    end
    local widening = rows { width = field.along { 0.01, 0.05 } }
    support.assert_close({ 0.03, 0, 0 }, game.span(widening[3]), 1e-6)
  end)

  it("revolve the whole card, twist its end, and start it facing a vector", function()
    local turned = rows { revolve = 30, twist = 60 }
    for index, row in ipairs(turned) do
      local angle = math.rad(30 + 15 * (index - 1)) -- about the way down
      support.assert_close(
        { 0.02 * math.cos(angle), 0, 0.02 * math.sin(angle) },
        game.span(row),
        1e-6
      )
    end
    support.assert_close({ 0, 0, -0.02 }, game.span(rows({ orient = { 1, 0, 0 } })[1]), 1e-6)
  end)

  it("fold it down the middle, keeping its width", function()
    local row = rows({ fold = 90 })[3]
    local left, right =
      game.subtract(row[1].position, row[2].position),
      game.subtract(row[3].position, row[2].position)
    assert.near(0, support.dot(left, right), 1e-9)
    assert.near(0.01, support.distance(row[1].position, row[2].position), 1e-6)
    assert.is_true(row[2].position[3] > row[1].position[3])
  end)

  it("choose a tile by name or by field, or take UVs of their own", function()
    local tiles = game.atlas:stats().tiles
    assert.near(tiles.sparse_wavy[1], rows({ tile = "sparse_wavy" })[1][1].uv[1], 1e-6)
    assert.near(tiles.wisp[3], rows({ tile = 3 + 0 * field.random() })[1][2].uv[1], 1e-6)
    assert.same({ 0.5, 0.75 }, rows({ uv = { 0.25, 0, 0.5, 0.75 } })[5][2].uv)
  end)
end)

describe("cards", function()
  it("keep to any budget, and use at least 85% of it", function()
    for seed, budget in ipairs { 417, 1300, 3001 } do
      for _, hair in ipairs { game.guides, game.hair } do
        local made =
          game.cards({ triangles = budget, seed = seed, spread = 1 }, hair):stats().triangles
        assert.is_true(made <= budget and made >= 0.85 * budget, made)
      end
    end
  end)

  it("do not flip on vertical, S-shaped, helical or mirrored guides", function()
    local shapes = {
      function(t)
        return { 0, 0.1 + 0.2 * t, 0 }
      end,
      function(t)
        return { 0.1 + 0.03 * t + 0.03 * math.sin(9 * t), -0.25 * t, 0 }
      end,
      function(t)
        return { 0.12 - 0.02 * math.cos(19 * t), -0.25 * t, 0.02 * math.sin(19 * t) }
      end,
      function(t)
        return { 0.02, 0.1 * math.cos(2 * t), -0.1 * math.sin(2 * t) }
      end,
    }
    local strands = {}
    for _, shape in ipairs(shapes) do
      strands[#strands + 1] = support.curve(60, shape)
      strands[#strands + 1] = support.curve(60, function(t)
        local point = shape(t)
        return { -point[1], point[2], point[3] + 1e-3 }
      end)
    end
    for _, options in ipairs { { count = 8 }, { divisions = 20 }, { triangles = 300 } } do
      options.body, options.width = game.head, 0.01
      local cards = game.cards(options, tousle.hair(strands))
      assert.equal(8, cards:count())
      for index = 1, 8 do
        local rows = cards:card(index).rows
        assert.is_true(support.dot(rows[1][1].normal, game.unit(game.middle(rows[1]))) > 0.8)
        for k = 2, #rows do
          assert.is_true(game.roll(rows[k - 1], rows[k]) < 30)
        end
      end
    end
  end)

  it("run from inner to outer, however the shells were shuffled", function()
    local strands = {}
    for index = 1, 60 do
      local radius, around = 0.1 + 0.006 * (index * 7 % 3 + 1), index * 2.4
      strands[index] = support.curve(12, function(t)
        local down = 0.2 + 0.4 * (index % 5) + t
        return {
          radius * math.sin(down) * math.cos(around),
          radius * math.cos(down),
          radius * math.sin(down) * math.sin(around),
        }
      end)
    end
    for _, body in ipairs { game.head, false } do
      local cards = game.cards(
        { count = 60, divisions = 11, cap = false, body = body or nil },
        tousle.hair(strands)
      )
      for index = 1, 60 do
        local radius = support.distance(game.middle(cards:card(index).rows[6]), { 0, 0, 0 })
        assert.near(0.1 + 0.006 * math.ceil(index / 20), radius, 0.002, tostring(body))
      end
    end
  end)

  it("keep the outline of their strands, with unit normals and tangents", function()
    local cards = game.cards { triangles = 3000 }
    local found = cards:overlap(game.hair, { size = 160, views = 4 })
    assert.is_true(found.min > 0.92, found.min)
    assert.is_true(found.bare < 0.02, found.bare)
    for _, vertex in ipairs(game.vertices(cards)) do
      assert.near(1, support.dot(vertex.normal, vertex.normal), 1e-4)
      assert.near(1, support.dot(vertex.tangent, vertex.tangent), 1e-4)
      assert.near(0, support.dot(vertex.normal, vertex.tangent), 1e-3)
    end
  end)

  it("draw short, close hairs as tufts that lie where they do, with no cap", function()
    local brow = game.head
      :scalp({ mask = field.ball { center = { 0, 0, 0.1 }, radius = 0.012 } })
      :guides({ count = 1200, points = 4, length = 0.008 })
      :comb({ direction = { 1, 0, 0 }, angle = 20 })
      :width { root = 1.5e-4 }
    local cards, tiles = game.cards({ triangles = 200 }, brow), game.atlas:stats().tiles
    assert.equal(0, cards:stats().caps)
    for _, vertex in ipairs(game.vertices(cards)) do
      assert.is_true(vertex.uv[1] > tiles.cap[3] and vertex.uv[2] > tiles.dense[4])
    end
    assert.is_true(cards:overlap(brow, { size = 64, views = 1 }).min > 0.7)
  end)

  it("report a budget that cannot cover the scalp", function()
    local function report(budget, count)
      return support.warnings(function()
        game.cards({ triangles = budget, count = count, spread = 1 }):evaluate()
      end)
    end
    assert.matches("of the scalp bare", report(20))
    assert.matches("too few to cover the scalp", report(200, 2))
    assert.equal("", report(1300))
  end)

  it("count the skin that shows through them, and not the sky", function()
    local few = game.cards { count = 2, cap = false, spread = 0.01 }
    local options = { size = 64, views = 2 }
    support.warnings(function()
      assert.is_true(few:overlap(game.hair, options).bare > 0.25) -- the ball is behind over a quarter of it
    end)
    options.body = support.sphere(0.001, 8):move { translate = { 0, 5, 0 } }
    assert.equal(0, few:overlap(game.hair, options).bare)
  end)

  it("refuse more cards than a budget holds", function()
    support.assert_fails(function()
      game.cards({ triangles = 100, count = 80 }):evaluate()
    end, "need at least", "the budget is 100")
  end)

  it("are the same on any number of threads", function()
    local hashes, usual = {}, tousle.configure().threads
    for index, threads in ipairs { 1, 3 } do
      tousle.configure { threads = threads }
      require("tousle.graph.cache").clear()
      hashes[index] = game.cards({ triangles = 600 }):decimate({ triangles = 400 }):bones({}):hash()
    end
    tousle.configure { threads = usual }
    assert.equal(hashes[1], hashes[2])
  end)
end)

describe("tiers", function()
  local cards = game.cards { tiers = { 700, 1400, 2200 } }

  it("each keep to their budget, and add to the one before", function()
    local stats, below = cards:stats(), {}
    for tier, budget in ipairs { 700, 1400, 2200 } do
      assert.is_true(stats.tiers[tier] <= budget and stats.tiers[tier] > 0.85 * budget)
      local own, places = cards:select { tier = tier }, {}
      assert.equal(stats.tiers[tier], own:stats().triangles)
      for _, vertex in ipairs(game.vertices(own)) do
        places[table.concat(vertex.position, " ")] = true
      end
      for place in pairs(below) do
        assert.is_true(places[place])
      end
      below = places
    end
  end)

  it("are made of named layers, to which others can be added", function()
    local strays = game.cards { kind = "flyaways", count = 7, layer = "strays" }
    assert.equal(7, cards:merge(strays):select({ layer = "strays" }):count())
    assert.equal(1, cards:stats().caps)
    support.assert_fails(function()
      cards:select({ layer = "ovre" }):count()
    end, "did you mean 'over'")
  end)

  it("share one atlas when merged, in which each card still finds its own texels", function()
    local line = tousle.hair { { { 0, 0, 0 }, { 0, -0.2, 0 } } }
    local parts = {}
    for index, tile in ipairs { "dense", "wisp" } do
      local atlas = tousle.atlas { size = 128, seed = index }
      parts[index] = line:cards { divisions = 8, tile = tile, layer = tile, atlas = atlas }
    end
    local function alphas(own)
      local map, rows, found = own:atlas():map "alpha", own:card(1).rows, {}
      local size, low, high = own:stats().atlas, rows[1][1].uv, rows[#rows][2].uv
      local y = math.floor((low[2] + high[2]) / 2 * size + 0.5)
      for x = math.floor(low[1] * size + 1.5), math.floor(high[1] * size + 0.5) do
        found[#found + 1] = map:pixel(x, y)[1]
      end
      return found
    end
    for index, tile in ipairs { "dense", "wisp" } do
      local merged = parts[1]:merge(parts[2]):select { layer = tile }
      support.assert_close(alphas(parts[index]), alphas(merged), 0.01)
    end
  end)
end)

describe("decimate", function()
  local cards = game.cards { triangles = 1300 }

  it("goes down in steps as its thresholds rise, and keeps the outline", function()
    local last, low = cards:stats().triangles, nil
    for _, limits in ipairs { { 0.1, 0.6 }, { 0.2, 1.2 }, { 0.3, 10 } } do
      low = cards:decimate { fold = limits[1], curvature = limits[2] }
      assert.is_true(low:stats().triangles < last)
      last = low:stats().triangles
    end
    assert.is_true(last <= 0.4 * 1300, last)
    local kept = low:overlap(cards, { size = 160, views = 4 }).min
    assert.is_true(kept > 0.9, kept)
  end)

  it("keeps each vertex's UV and sway, and the scalp hidden", function()
    local low, known = cards:decimate { triangles = 600 }, {}
    local function data(vertex)
      return table.concat({ vertex.uv[1], vertex.uv[2], vertex.strength, vertex.timing }, " ")
    end
    for _, vertex in ipairs(game.vertices(cards)) do
      known[data(vertex)] = true
    end
    for _, vertex in ipairs(game.vertices(low)) do
      assert.is_true(known[data(vertex)])
    end
    local stats = low:stats()
    assert.is_true(stats.triangles <= 600 and stats.triangles >= 510 and stats.bare < 0.02)
  end)
end)

describe("the atlas", function()
  it("keeps its coverage through plain mipmaps, with padding and no dark fringe", function()
    local atlas = tousle.atlas { size = 2048 }
    local core, graph = require "tousle.native", require "tousle.graph"
    local function covered(level)
      return require("tousle.graph.task").finish(function()
        local image = graph.data(atlas:map({ "color", mip = level })._node)
        return require("tousle.graph.task").now(core.image_overlap(image, image), {}).both
          * 4 ^ level
      end)
    end
    for level = 1, 4 do
      assert.near(1, covered(level) / covered(0), 0.05)
    end
    local coarse = atlas:map { "color", mip = 4 }
    for y = 1, 111, 5 do
      for x = 1, 128 do
        local pixel = coarse:pixel(x, y)
        assert.is_true(pixel[1] > 0.45 or pixel[4] > 0.5, pixel[1])
        if x % 16 <= 1 then assert.near(0, pixel[4], 0.1) end
      end
    end
  end)

  it("draws a user's strands, with their depth, flow and place from root to tip", function()
    local slanted =
      tousle.hair { { { 0, 0, 0.01 }, { 0.03, 0.25, 0.01 } }, { { 0.03, 0, 0 }, { 0.03, 0.1, 0 } } }
    local atlas = tousle.atlas { size = 256, tiles = { dense = slanted:width { root = 0.004 } } }
    assert.is_true(atlas:map("alpha"):pixel(17, 113)[1] > 0.9)
    assert.equal(0, atlas:map("alpha"):pixel(6, 113)[1])
    assert.near(0.5, atlas:map("root"):pixel(17, 113)[1], 0.1)
    assert.near(1, atlas:map("depth"):pixel(17, 113)[1], 0.1)
    assert.near(
      0.5 + 0.5 * math.sin(math.atan(28 / 220)),
      atlas:map("flow"):pixel(17, 113)[1],
      0.01
    )
  end)
end)
