local cache = require "tousle.graph.cache"
local support = require "support"
local tousle = require "tousle"

local field, mm = tousle.field, tousle.mm

local STEPS = {
  function(hair, seed)
    return hair:scraggle { amount = mm(field.along { 1, 3 }), size = 0.03, seed = seed }
  end,
  function(hair, seed)
    return hair:length { scale = field.random(0.5, 1.3, { seed = seed }) }
  end,
  function(hair, seed)
    return hair:cut {
      where = field.arc() - 0.04,
      mask = field.random(0, 1, { seed = seed }):below(0.2),
    }
  end,
  function(hair, seed)
    return hair:curl { radius = mm(2), pitch = 0.2, seed = seed }
  end,
  function(hair)
    return hair:width { root = field.attribute("width", { default = 1e-4 }) * field.along { 1, 0.5 } }
  end,
  function(hair, seed)
    return hair:color { seed = seed }
  end,
  function(hair)
    return hair:comb({ parting = "left", angle = 40 }):smooth { size = 0.02 }
  end,
  function(hair)
    return hair:clump { size = 0.03, amount = 0.3 }
  end,
  function(hair)
    return hair:resample { spacing = 0.013 }
  end,
  function(hair)
    return hair:paint {
      attribute = "height",
      value = field.fn(function(site)
        return site.y
      end),
    }
  end,
}

-- Steps are fused the first time that a style is evaluated, and run one by one after that.
local function styled(shape)
  local style = tousle.style {
    name = "fused",
    anywhere = true,
    build = function(scalp)
      local guides = scalp:guides { count = 20, points = 6, length = field.random(0.05, 0.1) }
      return guides, shape(guides:grow { count = 1300, points = 9 })
    end,
  }
  return style(support.plane(0.2)).hair
end

describe("a style's fused steps", function()
  it("give the bytes of the same steps run one by one", function()
    for seed = 1, 12 do
      local function shape(hair)
        local state = seed
        for index = 1, 7 do
          state = (state * 1103 + 12345) % 65521
          hair = STEPS[state % #STEPS + 1](hair, 100 * seed + index)
        end
        return hair
      end
      cache.clear()
      local fused = styled(shape):hash()
      cache.clear()
      assert.equal(styled(shape):hash(), fused, "seed " .. seed)
    end
  end)

  it("name the strand on which a field fails", function()
    local hair = styled(function(grown)
      local only = grown:strand(777).points[1][1]
      local pole = 1 / (field.plane { normal = { 1, 0, 0 } } - only)
      return grown:curl({ radius = mm(1), pitch = 0.3 }):scraggle { amount = pole * 0 }
    end)
    local ok, message = pcall(hair.hash, hair)
    assert(not ok)
    assert.matches("'amount' is not a finite number on strand 777", message)
  end)

  it("leave alone a result that the script still holds", function()
    local held
    local hair = styled(function(grown)
      held = grown:clump { size = 0.02 }
      return held:curl({ radius = mm(3), pitch = 0.25 }):length { scale = 0.7 }
    end)
    local before = held:hash()
    hair:evaluate()
    assert.equal(before, held:hash())
  end)
end)
