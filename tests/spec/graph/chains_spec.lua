local chains = require "checks.chains"
local errors = require "tousle.errors"
local support = require "support"
local tousle = require "tousle"

describe("random chains of operators", function()
  local on_warning = errors.on_warning
  setup(function()
    errors.on_warning = function() end
  end)
  teardown(function()
    errors.on_warning = on_warning
  end)

  it("give finite hair, or one line that names the call", function()
    local outcomes = { hair = 0, refused = 0 }
    for seed = 1, 800 do
      local text = chains.write(seed)
      local outcome = chains.try(text)
      assert(outcomes[outcome], ("seed %d: %s: %s"):format(seed, text, outcome))
      outcomes[outcome] = outcomes[outcome] + 1
    end
    assert.is_true(outcomes.hair > 300 and outcomes.refused > 100)
  end)
end)

describe("awkward input", function()
  local field = tousle.field
  local head = support.sphere(0.1, 12)
  local guides = head:scalp({ mask = field.plane():above(0.01) }):guides { count = 30, points = 16 }
  local body = head:move {
    rotate = function(seconds)
      return { 20 * seconds, 50 * seconds, 70 * seconds }
    end,
  }

  it("keeps lengths under angles too large for a sine, or refuses them", function()
    for _, angle in ipairs { 1e12, -1e12 } do
      support.assert_fails(function()
        guides:rotate { angle = angle }
      end, "rotate: 'angle' must be at")
      local rolled = guides:comb({}):roll { angle = field.random(0.5, 1) * angle }
      assert.near(0.25, rolled:stats().length.max, 1e-5)
    end
  end)

  it("keeps noise within its amount on strands too long for it to have cells", function()
    local long = tousle.hair { { { 0, 0, 0 }, { 0, 1e9, 0 }, { 0, 1e11, 0 } } }
    for _, per in ipairs { "strand", "place" } do
      local tip = long:scraggle({ amount = 0.01, size = 1e-6, per = per }):strand(1).points[3]
      assert.is_true(math.abs(tip[1]) < 0.02, per)
    end
  end)

  it("refuses to steer attached hair by the head at rest", function()
    for _, name in ipairs { "comb", "drape", "gather" } do
      support.assert_fails(function()
        local attached = guides:attach(body)
        attached[name](attached, {})
      end, name .. ": works on hair at rest")
    end
  end)

  it("turns a plait with the head, though it was made after attaching", function()
    local tied = guides:gather {}
    for _, name in ipairs { "braid", "bun", "twist" } do
      local before, after = tied[name](tied, {}):attach(body), tied[name](tied:attach(body), {})
      assert.near(0, before:at(1):diff(after:at(1)).max, 1e-4)
    end
  end)

  it("draws other random lengths for another seed", function()
    local function lengths(seed)
      return guides:length({ scale = field.random(0.5, 1), seed = seed }):hash()
    end
    assert.equal(lengths(nil), lengths(0))
    assert.not_equal(lengths(0), lengths(1))
  end)

  it("names the option when transfer is given a wrong source", function()
    support.assert_fails(function()
      guides:transfer { head, from = 3 }
    end, "transfer: 'from' must be a mesh or a scalp, not 3")
  end)

  it("renders a file in another unit as it does the same hair in metres", function()
    local folder, pictures = support.folder(), {}
    for index, size in ipairs { 1, 64 } do
      local file, picture = folder .. "/" .. size .. ".obj", folder .. "/" .. size .. ".png"
      support.write(file, ("v 0 0 0\nv %d %d 0\nl 1 2\n"):format(size, size))
      local unit = tostring(1 / size)
      assert.equal(0, (support.tousle("render", file, picture, "--size", "256", "--unit", unit)))
      pictures[index] = support.read(picture)
    end
    assert.is_true(pictures[1] == pictures[2])
  end)

  it("points from help on a command to its own help", function()
    local _, _, complaint = support.tousle("help", "info")
    assert.matches("tousle info --help", complaint, 1, true)
  end)
end)
