---@type tousle.Command
return {
  summary = "Type Lua and see what it gives; what `tousle` alone does.",
  declare = function() end,
  run = function()
    if not require("tousle.cli.repl").run() then error("some of the input failed", 0) end
  end,
}
