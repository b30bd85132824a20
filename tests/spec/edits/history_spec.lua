-- Saving and undoing in a project, across sessions and beside other programs.

local project = require "tousle.cli.project"
local setup = require "tousle.cli.project.setup"
local side_file = require "tousle.edits.side_file"
local support = require "support"

local viewing = require "tousle.cli.viewing"
local new_session, steps = viewing("session"), viewing("ui.steps")

local function open(path)
  local session = new_session(path, { frames = { 0, 0 } })
  session:settle()
  assert.is_nil(session.failure)
  return session
end

local function tune(session, option, value)
  session.edits:tune(assert(steps.scalp(session)), option, "set", value)
  session.edits:commit()
  session:settle()
end

local function state_of(path)
  local state = { hairline = setup.read(support.read(path)).hairline }
  for _, edit in ipairs(side_file.read(side_file.path(path))) do
    state[edit.set] = edit.value
  end
  return state
end

describe("a project's history", function()
  local path, undo
  before_each(function()
    path = project.create(support.folder(), {})
    undo = path:gsub("lua$", "undo")
  end)

  it("takes back changes to the script and to the side file in order, after restarts", function()
    local session, states = open(path), { state_of(path) }
    tune(session, "forehead", 0.1)
    states[2] = state_of(path)
    session.edits:tune(assert(steps.scalp(session)), "forehead", "set", 0.2)
    session.project:change { hairline = "receding" }
    states[3] = { hairline = "receding", forehead = 0.2 }
    session:settle()
    tune(session, "sideburns", 1)
    states[4] = state_of(path)
    local at = 4
    for _, step in ipairs { -1, -1, -1, 1, 1, 1 } do
      open(path).project:travel(step < 0 and "undo" or "redo")
      at = at + step
      assert.same(states[at], state_of(path))
    end
  end)

  it("never writes over what another window has saved", function()
    local first, second = open(path), open(path)
    tune(first, "forehead", 0.1)
    assert.error_matches(function()
      tune(second, "sideburns", 1)
    end, "another program has just changed it")
    second:settle()
    tune(second, "sideburns", 1)
    assert.same({ hairline = "round", forehead = 0.1, sideburns = 1 }, state_of(path))
  end)

  it("keeps a step that could not be written", function()
    local session = open(path)
    tune(session, "forehead", 0.1)
    local remove = stub(os, "remove").returns(nil, "Permission denied")
    local ok, message = pcall(session.project.travel, session.project, "undo")
    remove:revert()
    assert.same({ false, "Permission denied" }, { ok, message })
    session.project:travel "undo"
    assert.same({ hairline = "round" }, state_of(path))
  end)

  it("says so when a step is damaged, and goes on to the one before", function()
    local session = open(path)
    tune(session, "forehead", 0.125)
    tune(session, "forehead", 0.25)
    support.write(undo, (support.read(undo):gsub(":0%.125", ":?")))
    session = open(path)
    assert.error_matches(function()
      session.project:travel "undo"
    end, "groom.undo is damaged")
    assert.equal(0.25, state_of(path).forehead)
    session.project:travel "undo"
    assert.same({ hairline = "round" }, state_of(path))
  end)

  it("puts only data in the script", function()
    open(path).project:change { hairline = "receding" }
    local odd = '"undo":{"x = error() --":{"y = error() --":1},'
    support.write(undo, (support.read(undo):gsub('"undo":{', odd)))
    open(path).project:travel "undo"
    assert.equal("round", open(path).project.setup.hairline)
  end)
end)

describe("a project's steps", function()
  it("find the character and its scalp after the script is wrapped in a function", function()
    local path = project.create(support.folder(), {})
    local text = support.read(path):gsub("local other", "local function build()\n%0")
    support.write(path, text .. "end\nreturn build()\n")
    local session = open(path)
    assert.equal("mannequin/scalp", steps.scalp(session).address)
    assert.equal(session.members[1].node, steps.character(session)._node)
  end)
end)
