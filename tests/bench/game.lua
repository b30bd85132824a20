-- A whole export for an engine: a 2048 atlas, three levels, bones, maps and shaders, from grown hair.

local cache = require "tousle.graph.cache"
local support = require "support"
local timing = require "support.timing"
local tousle = require "tousle"

local function export()
  local head = tousle.mannequin()
  local hair = tousle.styles.long(head:scalp { hairline = "round" }).hair
  local out, written = support.folder(), nil
  cache.clear()
  hair:evaluate()
  return function()
    written = tousle.export({ body = head, hair = hair }, { recipe = "godot", out = out })
  end, function()
    assert(tousle.image(out .. "/hair_color.png"):stats().width == 2048, "the atlas is too small")
    return ("%d, %d and %d triangles"):format(written[1].faces, written[2].faces, written[3].faces)
  end
end

-- A job in a fresh process, grooming included, which may take `most` times as long as in 1.0.
local function beside_release(job, most)
  local function run(program, threads)
    local line = "%s tests/bench/jobs/export.lua job=%s out=%s --threads %d"
    return timing.of(line, program, job, support.folder(), threads)
  end
  local function measure()
    local cpu, wall = run(support.command, 1), select(2, run(support.command, 2))
    if not timing.RELEASE then return cpu, wall, "set TOUSLE_1_0 to compare" end
    local share = cpu / run(timing.RELEASE, 1)
    local text = "%.2f times as long as 1.0, for a limit of %g%s"
    return cpu, wall, text:format(share, most, share > most and "!" or "")
  end
  return { name = "cards-" .. job, measure = measure }
end

return {
  { name = "export", prepare = export, repeats = 2 },
  beside_release("export", 8),
  beside_release("preview", 1),
}
