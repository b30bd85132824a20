-- A whole export for an engine: a 2048 atlas, three levels, bones, maps and shaders, from grown hair.

local cache = require "tousle.graph.cache"
local support = require "support"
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

return { { name = "export", prepare = export, repeats = 2 } }
