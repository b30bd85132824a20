-- The style that grows dense hair along guides from a host.

local field = require "tousle.field"
local op = require "tousle.graph.op"
local style = require "tousle.groom.style"

local ROOT = 1e-4

---About how far apart the roots are, if they cover a patch evenly.
---@param roots tousle.Value
---@return number
local function spacing_of(roots)
  local stats, squared = roots:stats(), 0
  for axis = 1, 3 do
    squared = squared + (stats.bounds.max[axis] - stats.bounds.min[axis]) ^ 2
  end
  return math.max(math.sqrt(squared / math.max(stats.strands, 1)), 0.01)
end

---@param drawn tousle.Value
---@param painted boolean whether the scalp is given; if not, it is the skin round the roots
---@return function style
return function(drawn, painted)
  local roots = drawn:length { to = ROOT }
  local options = {
    op.length("clump_size", { default = 0.012, min = 1e-4, doc = "The width of a lock." }),
    op.number("clump", { default = 0.5, min = 0, max = 1, doc = "How tightly locks gather." }),
    op.length("frizz", { default = 0.001, min = 0, doc = "How far single hairs wander." }),
    op.length("width", { default = 8e-5, min = 0, doc = "The diameter of a hair." }),
  }
  options[#options + 1] = not painted
      and op.length("reach", {
        default = spacing_of(roots),
        min = 1e-3,
        doc = "How far from the guides' roots hair grows.",
      })
    or nil
  return style.define {
    name = "guides",
    doc = "Dense hair along your own guides.",
    anywhere = true,
    options = options,
    build = function(scalp, o)
      if o.reach then
        local near = field.distance(roots):ramp { { 0.7 * o.reach, 1 }, { o.reach, 0 } }
        scalp = scalp._node.body.value:scalp { mask = near }
      end
      local guides = drawn:resample({ points = 24, smooth = true }):bind { scalp, snap = true }
      local hair = guides
        :grow { count = o.count, seed = o.seed }
        :clump { size = o.clump_size, amount = o.clump * field.along { 0.1, 1 }, seed = o.seed }
        :length { scale = 1 - 0.2 * field.random() ^ 3 }
        :scraggle { amount = o.frizz * field.along(), size = 0.03, per = "strand", seed = o.seed }
        :width { root = o.width, tip = o.width / 2, taper = 0.25 }
      return guides, hair
    end,
  }
end
