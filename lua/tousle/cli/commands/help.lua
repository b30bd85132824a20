---@type tousle.Command
return {
  summary = "List the operators, fields and styles, or describe one.",
  declare = function(parser)
    parser:argument("topic", "An operator, function, field, style, preset or recipe."):args("?")
    parser:flag("--markdown", "Print the whole reference.")
  end,
  run = function(args)
    local manual = require "tousle.help.manual"
    if args.markdown then return print(manual.markdown()) end
    if not args.topic then
      return print(
        "'tousle help NAME' describes one of these, and 'tousle --help' the commands.\n\n"
          .. manual.index()
      )
    end
    local text, complaint = manual.help(args.topic)
    if not text and require("tousle.script.library").require_all("cli/commands")[args.topic] then
      complaint = ("'%s' is a command; see 'tousle %s --help'"):format(args.topic, args.topic)
    end
    if not text then require("tousle.cli").wrong_usage("%s", complaint) end
    print(text)
  end,
}
