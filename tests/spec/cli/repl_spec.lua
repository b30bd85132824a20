local complete = require "tousle.cli.repl.complete"
local open_terminal = require "support.terminal"
local scope = require "tousle.cli.repl.scope"
local support = require "support"
local tousle = require "tousle"

local STRAND = "hair = tousle.hair { { { 0, 0, 0 }, { 0, 0.25, 0 } } }"

describe("the REPL on a terminal", function()
  if support.windows then return pending("is left to tests/windows/console_spec.lua") end
  local home, terminal
  before_each(function()
    home = support.folder()
    terminal = open_terminal(home)
  end)
  after_each(function()
    terminal:close()
  end)

  it("summarises values, reads several lines, completes, and helps", function()
    terminal:enter("local " .. STRAND)
    assert.equal("hair from hair: 1 strands, 2 points, 25 cm to 25 cm long", terminal:enter("hair"))
    terminal:send("hair:leng\t {\r", "\n  ")
    terminal:send("sca\t0.5\r", "le = 0.5.*\n  ")
    assert.matches("12.5 cm to 12.5 cm long", terminal:enter("}"))
    assert.matches("pitch +The length of centre line", terminal:enter("help(curl)"))
    assert.matches("did you mean 'radius'", terminal:enter("hair:curl { raduis = 1 }"))
    assert.equal("é", terminal:enter("'é'"))
  end)

  it("edits the line, and remembers it in the next session", function()
    assert.equal("42", terminal:enter("* 7\1" .. "6 "))
    assert.is_true(terminal:close())
    terminal = open_terminal(home)
    assert.equal("43", terminal:enter("\27[A + 1"))
  end)

  it("stops a loop, a kernel or a half-typed line with Ctrl-C, and keeps its state", function()
    terminal:enter(STRAND)
    for _, endless in ipairs {
      "while true do pcall(function() while true do end end) end",
      "hair:length { scale = field.fn(function() while true do end end) }:count()",
      "hair:resample { points = 20000 }:simulate {}:at(30):count()",
    } do
      terminal:send("print(6 * 7); " .. endless .. "\r", "\n42")
      terminal:send("\3", "interrupted\r\n> ")
    end
    terminal:send("hair = {\r", "\n  ")
    terminal:send("\3", "\n> ")
    assert.equal("1", terminal:enter("hair:count()"))
  end)
end)

describe("the REPL's completion", function()
  it("finishes the paths of files and folders", function()
    local folder, variables = support.folder(), scope.new(print, print)
    support.sphere(0.1, 4):save(folder .. "/my heads/été.obj")
    support.sphere(0.1, 4):save(folder .. "/my heads/hat.obj")
    local line = 'print("a"); tousle.mesh("' .. folder
    assert.equal("heads/", (complete(line .. "/my ", variables)))
    assert.same({ "", { "hat.obj", "été.obj" } }, { complete(line .. "/my heads/", variables) })
    assert.equal('té.obj"', (complete(line .. "/my heads/é", variables)))
  end)
end)

describe("the REPL on a pipe", function()
  it("takes help and exit as words, and counts strands with #", function()
    local text = STRAND
      .. "\nhelp\nhelp curl\n#hair:duplicate { count = 3 }\nexit\nerror 'too far'\n"
    local status, output, messages = support.run({ support.command }, { input = text })
    assert.same({ 0, "" }, { status, messages })
    assert.matches("^Type Lua.*pitch +The length of centre line", output)
    -- LuaJIT does not let a table define its own length.
    if not support.luajit then assert.matches("\n3\n$", output) end
  end)

  it("runs a pasted script, goes on after an error, and then fails", function()
    local text = "local "
      .. STRAND
      .. "\n  :length { scale = 2 }\nnothing()\nhair:stats().length.max\n"
    local status, output, messages = support.run({ support.command }, { input = text })
    assert.same({ 1, "0.5\n" }, { status, output })
    assert.matches("^input:1: attempt to call", messages)
  end)
end)

describe("completion", function()
  local variables = scope.new(print, print)
  variables.head = tousle.mannequin()

  for line, addition in pairs {
    ["tousle.manne"] = "quin",
    ["x = he"] = "", -- head or help
    ["head:sca"] = "lp",
    ["head:cur"] = "", -- a mesh has no such operator
    ["head:scalp {}:guides { count = 3 }:cur"] = "l",
    ["x:curl { radius = field.along { 0, 1 }, pit"] = "ch = ",
    ["x:simulate { air = { dr"] = "ag = ",
    ['x:grow { weights = "nat'] = 'ural"',
    ["tousle.styles.bob(head, { fri"] = "nge = ",
    ["help(scrag"] = "gle",
    ["os.exit():"] = "",
  } do
    it(("of %s adds '%s'"):format(line, addition), function()
      assert.equal(addition, (complete(line, variables)))
    end)
  end
end)
