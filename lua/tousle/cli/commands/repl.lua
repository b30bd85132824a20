---@type tousle.Command
return {
  summary = "Start an interactive Lua prompt. `tousle` with no arguments does the same.",
  declare = function() end,
  run = function()
    if not require("tousle.cli.repl").run() then error("some of the input failed", 0) end
  end,
}
