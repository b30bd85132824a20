local runner = require "tousle.script.runner"
local script = require "tousle.script"

---@type tousle.Command
return {
  summary = "Run a script, and evaluate the scene that it returns.",
  takes_script = true,
  declare = function(parser)
    parser:argument("script", "A Lua file.")
  end,
  run = function(args)
    local scene = runner.run(args.script, args.settings)
    for _, member in ipairs(script.members(scene == nil and {} or scene, { label = args.script })) do
      member.value:evaluate()
    end
  end,
}
