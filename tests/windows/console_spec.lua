-- The REPL on a Windows console. This runs on Linux, where Wine makes a console of a terminal.

local open_terminal = require "support.terminal"
local support = require "support"

describe("the REPL on a console", function()
  local terminal
  before_each(function()
    local program = "wine " .. support.quote(assert(os.getenv("TOUSLE_EXE")))
    terminal = open_terminal(support.folder(), nil, program, ">")
    terminal:send("1", "\27%[%?25l1") -- the terminal is Wine's only once Wine echoes
    terminal:send("\r", "1.*>")
  end)
  after_each(function()
    terminal:close("\r")
  end)

  it("reads and prints UTF-8, edits the line, and recalls the last", function()
    terminal:send("utf8.codepoint 'é', utf8.char(223)\r", "233.*ß.*>")
    terminal:send("* 7\27[H6 \r", "42.*>")
    terminal:send("\27[A + 1\r", "43.*>")
    assert.is_true(terminal:close("\r"))
  end)

  it("completes a name with Tab", function()
    terminal:send("tousle.manneq\t", "uin")
    terminal:send("():bogus()\r", "mesh.*>")
  end)

  -- Windows also drops a half-typed line at Ctrl-C. Wine goes on reading it, so that is not tried.
  it("stops a loop with Ctrl-C, and keeps its state", function()
    terminal:send("n = 6; print(n * 7); while true do end\r", "42")
    terminal:send("\3", "interrupted.*>")
    terminal:send("n * 111\r", "666")
  end)
end)
