-- The groom rows of the benchmark: the jobs of blender_peer.py with Y up, and the stock styles.

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local cache = require "tousle.graph.cache"
local support = require "support"
local tousle = require "tousle"

local mm, cm = tousle.mm, tousle.cm

local function dome()
  return support.sphere(0.1, 64, true):scalp {}
end

-- As in the peer's job, the scalp and guides exist already; everything dense is timed.
local function groom(count, guide_count)
  local guides = dome():guides { count = guide_count or 500, points = 8, length = 0.25 }
  local function styled(radius)
    return guides
      :grow { count = count, points = 32 }
      :clump { amount = tousle.field.along { 0, 0.6 }, size = cm(1.1) }
      :scraggle { amount = mm(4), size = cm(2), octaves = 3 }
      :curl { radius = radius, pitch = 0.25 / 4 }
  end
  return guides, styled
end

local build = os.getenv("TOUSLE_BUILD") or "build"

-- Megabytes at the peak of the same job in a process of its own, which keeps no steps.
local function peak_memory(count, guide_count)
  local _, _, output = support.shell(
    ("%s/tousle tests/bench/groom.lua --profile alone=%d guides=%d"):format(
      build,
      count,
      guide_count
    )
  )
  return assert(tonumber(output:match("peak memory (%d+) MB")), output)
end

if tousle.arg("alone", 0) > 0 then
  tousle.configure { cache = 0 }
  select(2, groom(tousle.arg("alone", 0), tousle.arg("guides", 0)))(mm(5)):evaluate()
  return
end

local function cold(name, count, guide_count)
  local function prepare()
    local guides, styled = groom(count, guide_count)
    local hair = styled(mm(5))
    cache.clear()
    guides:evaluate()
    return function()
      hair:evaluate()
    end, function()
      local stats = hair:stats()
      assert(stats.points == count * 32 and stats.length.mean > 0.25, "the hair was not grown")
      local peak = peak_memory(count, guide_count)
      return ("mean length %.3f m; peak %d MB, %.1f times its positions"):format(
        stats.length.mean,
        peak,
        peak * 1e6 / (12 * stats.points)
      )
    end
  end
  return { name = name, prepare = prepare }
end

local edits = 0

local function edit()
  local _, styled = groom(100000)
  edits = edits + 1
  local before, after = styled(mm(5)):evaluate(), styled(mm(8 + edits / 1000))
  return function()
    after:evaluate()
  end, function()
    local moved = support.distance(before:strand(1).points[32], after:strand(1).points[32])
    assert(moved > 1e-3, "the edit moved nothing")
    return ("a tip moved %.1f mm"):format(moved * 1000)
  end
end

local function roots(name, count)
  local function prepare()
    local scalp = dome()
    local made = scalp:guides { count = count, points = 2 }
    cache.clear()
    scalp:evaluate()
    return function()
      made:evaluate()
    end, function()
      assert(made:count() == count)
      local patch = made:select { mask = tousle.field.plane():above(0.1 - 400 / count) }
      return ("relative radius %.3f"):format(
        support.relative_radius(patch, scalp:stats().area / count)
      )
    end
  end
  return { name = name, prepare = prepare }
end

local rows = {
  cold("groom", 100000, 500),
  cold("million", 1000000, 10000),
  { name = "edit", prepare = edit },
  roots("roots", 100000),
  roots("roots-1M", 1000000),
}

for name in pairs(tousle.styles) do
  local seed = 0 -- a new one each time, so that every run is a first run
  local function prepare()
    seed = seed + 1
    local body = name == "grass" and support.plane(1) or tousle.mannequin()
    cache.clear()
    body:evaluate()
    local hair
    return function()
      hair = tousle.styles[name](body, { count = 100000, seed = seed }).hair:evaluate()
    end, function()
      return ("%d points"):format(hair:stats().points)
    end
  end
  rows[#rows + 1] = { name = "style-" .. name, prepare = prepare, repeats = 2 }
end

local picture = build .. "/bench.png"

for _, quality in ipairs { "draft", "final" } do
  for _, name in ipairs { "long", "ringlets", "afro" } do
    local function prepare()
      local body = tousle.mannequin()
      local scene = { body, tousle.styles[name](body).hair:evaluate() }
      return function()
        tousle.render(scene, picture, { size = { 1280, 720 }, quality = quality })
      end, function()
        return "1280 x 720"
      end
    end
    rows[#rows + 1] = { name = quality .. "-" .. name, prepare = prepare, repeats = 2 }
  end
end

return rows
