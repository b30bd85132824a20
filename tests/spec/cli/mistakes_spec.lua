-- A newcomer's slips get advice at their own line, and never a raw error from inside the library.

local errors = require "tousle.errors"
local runner = require "tousle.script.runner"
local support = require "support"

local START = [[local tousle = require "tousle"; local field, styles = tousle.field, tousle.styles; ]]
  .. [[local scalp = require("support").sphere(0.1, 8):scalp { mask = 1 }; ]]
  .. [[local hair, bob = scalp:guides { count = 2 }, styles.bob(scalp, { count = 2 })]]

describe("a mistake", function()
  local path = support.folder() .. "/slip.lua"
  for line, advice in pairs {
    ["styles.bob(scalp):clump {}"] = "styles.bob(scalp).hair:clump",
    ["hair:follow(bob)"] = "take its .hair or .guides",
    ["hair.clump {}"] = "call it with a colon",
    ["field.noise({}).clamp(0, 1)"] = "call it with a colon",
    ["tousle:cm(3)"] = "a dot after it, not a colon",
    ["tousle:mesh 'a.obj'"] = "a dot after it, not a colon",
    ["field:noise {}"] = "a dot after it, not a colon",
    ["styles:bob(scalp)"] = "a dot after it, not a colon",
    ["styles.bob:clump {}"] = "call it first",
    ["cm(3)"] = "local cm = tousle.cm",
    ["hair + hair"] = "a:merge(b)",
    ["field.noise {} < field.random()"] = ":below(limit)",
    ["field.perlin {}"] = "did you mean 'noise'?",
    ["field.noise({}):rmap {}"] = "did you mean 'ramp'?",
    ["tousle.op.numbr 'a'"] = "did you mean 'number'?",
    ["tousle.keys { [0] = 1 } * 2"] = "only with a field",
    ["hair:frizz {}"] = "did you mean 'scraggle', 'strays' or 'flyaways'?",
    ["hair:trim {}"] = "did you mean 'cut'",
    ["hair:grow { children = 9 }"] = "did you mean 'count'?",
  } do
    it("such as " .. line .. " is explained", function()
      local _, failure = pcall(runner.run, support.write(path, START .. "\nlocal _ = " .. line))
      assert.matches("slip.lua:2: ", errors.explain(failure), 1, true)
      assert.matches(advice, errors.explain(failure), 1, true)
    end)
  end

  it("is not made by testing for a member that is absent", function()
    assert.is_true(
      runner.run(support.write(path, START .. "\nreturn not (bob.cards or field.later)"))
    )
  end)
end)

describe("help", function()
  local manual = require "tousle.help.manual"

  it("knows every word of the trade by some name of Tousle's", function()
    local known = {}
    local function note(options)
      for _, option in ipairs(type(options) == "function" and options() or options or {}) do
        known[option.name] = true
      end
    end
    for _, topic in ipairs(manual.topics()) do
      known[topic.name] = true
      note(topic.options)
    end
    for word, names in pairs(require "tousle.synonyms") do
      for name in names:gmatch("%S+") do
        assert(known[name], ("%s stands for %s, which does not exist"):format(word, name))
      end
    end
    assert.matches("^For 'children', Tousle has grow", (manual.help "children"))
  end)
end)
