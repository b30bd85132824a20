local support = require "support"
local tousle = require "tousle"
local vector = require "tousle.vector"

local head = tousle.mannequin()
local scalp = head:scalp { hairline = "round" }

local function grow(style, options)
  options = options or {}
  options.count = options.count or 6000
  return tousle.styles[style](scalp, options).hair
end

local function cards_of(hair, options)
  options = options or {}
  options.resolution, options.triangles =
    256, not options.tiers and (options.triangles or 3000) or nil
  return hair:cards(options)
end

---The pieces of each form. A cap is none.
local function pieces(cards)
  local found = { card = {}, solid = {}, shell = {} }
  for index = 1, cards:count() do
    local card = cards:card(index)
    if card.form ~= "card" or not card.cap then table.insert(found[card.form], card) end
  end
  return found
end

local function middle(row)
  local sum = { 0, 0, 0 }
  for column = 2, #row do
    sum = vector.add(sum, row[column].position, 1 / (#row - 1))
  end
  return sum
end

local function distance(a, b)
  return vector.length(vector.sub(a, b))
end

---Bare points round an upright line at x: on helices of both hands, or else straight.
local function bundle(strands, x, radius, turns)
  for strand = 1, 1600 do
    local points, reach = {}, radius * math.sqrt(strand * 0.754877 % 1)
    for k = 0, 47 do
      local angle = 2 * math.pi * (strand * 0.618034 + (strand % 2 * 2 - 1) * turns * k / 47)
      points[k + 1] = { x + reach * math.cos(angle), -0.3 * k / 47, reach * math.sin(angle) }
    end
    strands[#strands + 1] = points
  end
  return strands
end

describe("the forms of cards", function()
  local braid = grow("braid")
  local plait = cards_of(braid)

  it("wraps a closed tube round each bundle whose strands cross, and only those", function()
    local strands = bundle(bundle(bundle({}, -0.05, 0.008, 5), 0.05, 0.005, 8), 0, 0.008, 0)
    local found = pieces(cards_of(tousle.hair(strands)))
    assert.equal(2, #found.solid)
    assert.is_true(#found.card > 0)
    for _, tube in ipairs(found.solid) do
      local row = tube.rows[math.floor(#tube.rows / 2)]
      local centre, radius = middle(row), 0
      for _, vertex in ipairs(row) do
        radius = radius + distance(vertex.position, centre) / #row
      end
      assert.near(0.05, math.abs(centre[1]), 0.001)
      assert.near(centre[1] < 0 and 0.008 or 0.005, radius, 0.0012)
      assert.same(row[1].position, row[#row].position)
      assert.near(0.3, distance(middle(tube.rows[1]), middle(tube.rows[#tube.rows])), 0.03)
    end
  end)

  for _, case in ipairs {
    { "french_braid", 1, true },
    { "bun", 1, true },
    { "cornrows", 5, true, { rows = 5 } },
    { "afro", 0, true },
    { "buzz", 0, true },
    { "ponytail", 0, false },
    { "ringlets", 0, false },
    { "beard", 0, false },
  } do
    it("chooses the forms of " .. case[1], function()
      local cards = cards_of(grow(case[1], case[4]), { triangles = 1200 })
      local found = pieces(cards)
      assert.same({ case[2], case[3] }, { #found.solid, #found.shell > 0 })
      assert.near(1110, cards:stats().triangles, 90)
    end)
  end

  it("finds a plait in a file that holds only points", function()
    local path = support.folder() .. "/braid.data"
    braid:save(path)
    assert.equal(1, #pieces(cards_of(tousle.hair(path), { body = head })).solid)
  end)

  it("keeps to strips when asked, or when given a control of theirs", function()
    for _, options in ipairs { { form = "cards" }, { taper = 0.3 } } do
      options.triangles = 400
      local found = pieces(cards_of(braid, options))
      assert.equal(0, #found.solid + #found.shell)
    end
    assert.error_matches(function()
      braid:cards { form = "shells", taper = 0.3 }
    end, "'taper' is for cards")
  end)

  it("gives chunks a profile's corners, in either order, and points them", function()
    local bob, square = grow("bob"), { { 1, 1 }, { -1, 1 }, { -1, -1 }, { 1, -1 } }
    local chunks = cards_of(bob, { form = "solid", count = 12, profile = square })
    local found = pieces(chunks)
    assert.near(10, #found.solid, 2) -- baby hairs make no chunks
    for _, chunk in ipairs(found.solid) do
      local row, tip = chunk.rows[math.floor(#chunk.rows / 2)], chunk.rows[#chunk.rows]
      assert.equal(6, #row) -- the seam is in the middle of one side
      assert.near(
        distance(row[2].position, row[4].position),
        distance(row[3].position, row[5].position),
        0.002
      )
      assert.is_true(
        distance(tip[2].position, tip[4].position)
          < 0.3 * distance(row[2].position, row[4].position)
      )
    end
    local reversed = { square[4], square[3], square[2], square[1] }
    assert.equal(
      chunks:hash(),
      cards_of(bob, { form = "solid", count = 12, profile = reversed }):hash()
    )
    assert.error_matches(function()
      bob:cards { profile = { { 1, 1 }, { 2, 1 }, { 2, 2 } } }
    end, "go once round")
  end)

  it("stacks shells between the skin and the tips", function()
    local hair = scalp:guides { count = 5000, points = 3, length = 0.015 }
    local shells, last = pieces(cards_of(hair, { shells = 4 })).shell, 0
    local centre = scalp:landmarks().center
    local skin = distance(shells[1].rows[1][1].position, centre) - 0.002
    assert.equal(4, #shells)
    for index, shell in ipairs(shells) do
      local height = distance(shell.rows[1][1].position, centre) - skin
      assert.near(0.002 + 0.013 * (index - 1) / 3, height, 0.002)
      assert.is_true(height > last)
      last = height
    end
  end)

  it("decimates every form with the same textures, and keeps the outline", function()
    local low = plait:decimate { triangles = 900 }
    assert.near(850, low:stats().triangles, 50)
    assert.equal(plait:atlas():hash(), low:atlas():hash())
    assert.equal(1, #pieces(low).solid)
    assert.is_true(low:overlap(plait, { views = 2 }).min > 0.8)
    assert.is_true(plait:decimate({ triangles = 100 }):stats().triangles <= 100)
  end)

  it("keeps each tier within its budget", function()
    local budgets = { 600, 1200, 2400 }
    local cards = cards_of(braid, { tiers = budgets })
    for tier, budget in ipairs(budgets) do
      local chosen = cards:select { tier = tier }
      assert.near(0.92 * budget, chosen:stats().triangles, 0.08 * budget)
      assert.near(cards:stats().tiers[tier], chosen:stats().triangles, 0.05 * budget)
      assert.equal(1, #pieces(chosen).solid)
    end
  end)

  it("runs one chain down the axis of a plait", function()
    local rigged = plait:bones {}
    local tube, chains = pieces(rigged).solid[1], {}
    local tip = middle(tube.rows[#tube.rows])
    for _, chain in ipairs(rigged:rig().chains) do
      chains[#chains + 1] = distance(chain[#chain].position, tip) < 0.05 and chain or nil
    end
    assert.equal(1, #chains)
    for _, joint in ipairs(chains[1]) do
      local least = math.huge
      for _, row in ipairs(tube.rows) do
        least = math.min(least, distance(joint.position, middle(row)))
      end
      assert.is_true(least < 0.01)
    end
  end)

  it("transfers solids and shells to another head", function()
    local shift = { 0.5, 0.1, 0 }
    local moved = plait:transfer(head:move { translate = shift })
    for _, side in ipairs { "min", "max" } do
      assert.near(
        0,
        distance(vector.add(plait:stats().bounds[side], shift), moved:stats().bounds[side]),
        0.006
      )
    end
  end)
end)
