local cli = require "tousle.cli"
local conventions = require "tousle.cli.conventions"
local errors = require "tousle.errors"
local library = require "tousle.script.library"
local process = require "tousle.system.process"
local project = require "tousle.cli.project"
local util = require "tousle.util"

---Works out how to read a character, and says what was chosen.
---@param path string
---@param given tousle.Convention
---@param needs_head boolean
---@return tousle.Setup
local function character(path, given, needs_head)
  local setup, sure = project.propose(path, given)
  local read = assert(setup.read)
  print(
    ("%s is read with unit %s, up %s and facing %s%s."):format(
      path,
      read.unit,
      read.up,
      read.facing,
      (read.parts or setup.bare) and ", without what covers its head" or ""
    )
  )
  if needs_head and not sure then
    errors.warn({ label = path }, "no head was plainly found; check the project with 'tousle view'")
  end
  return setup
end

---@type tousle.Command
return {
  summary = "Start a project in a new folder, from a character and a stock style.",
  declare = function(parser)
    parser:argument("folder", "The project's folder, which must be new or empty.")
    parser
      :option("--head", "A character or a head, whose unit and axes are worked out.")
      :argname("FILE")
    parser:option("--style", "The stock style to start from.", "long")
    conventions.declare(parser, "", "The character's")
  end,
  run = function(args)
    local styles, name, given =
      library.files("styles"), args.style:lower(), conventions.read(args, "")
    if not styles[name] then
      local hint = errors.suggest(name, util.sorted_keys(styles))
      cli.wrong_usage("no style named '%s'; %s", args.style, hint)
    elseif next(given) and not args.head then
      cli.wrong_usage("a unit or axis is for a character; name its file with --head")
    end
    local setup = args.head and character(args.head, given, not project.style(name).anywhere) or {}
    setup.style = name
    local script = project.create(args.folder, setup)
    print(("Made %s. Open it with: tousle view %s"):format(script, process.quote { args.folder }))
  end,
}
