-- The `tousle` command. Each subcommand is a module in commands/.

require("tousle.system.precompiled").use()

local argparse = require "argparse"
local core = require "tousle.native"
local errors = require "tousle.errors"
local library = require "tousle.script.library"
local paths = require "tousle.paths"
local profile = require "tousle.graph.profile"
local progress = require "tousle.cli.progress"
local util = require "tousle.util"

local cli = {}

---@class tousle.Command
---@field summary string
---@field declare fun(parser: any) adds its arguments and options
---@field takes_script? boolean `name=value` words go to the script, as `args.settings`
---@field run fun(args: table)

local FAILED, WRONG_USAGE = 1, 2

---Ends the command with status 2.
---@param format string
---@param ... any
function cli.wrong_usage(format, ...)
  error({ usage = format:format(...) })
end

---@param commands table<string, tousle.Command>
---@return any
local function make_parser(commands)
  local parser =
    argparse("tousle", "Groom, simulate and export hair from Lua scripts."):command_target(
      "command"
    )
  parser
    :option("--threads", "The number of threads; one for each processor if absent.")
    :argname("N")
  parser:flag("--profile", "Report time, memory and cache hits for each node.")
  parser:flag(
    "--progress",
    "Report progress as lines on standard error, for another program to show."
  )
  parser:flag("--version", "Print the version."):action(function()
    print("tousle " .. core.version)
    os.exit(0)
  end)
  for _, name in ipairs(util.sorted_keys(commands)) do
    local command = parser:command(name, commands[name].summary)
    commands[name].declare(command)
    if commands[name].takes_script then
      command:argument("words", "Arguments for the script."):args("*"):argname("name=value")
    end
  end
  return parser
end

---The parser of every command, for the man page and completion.
---@return any
function cli.parser()
  return make_parser(library.require_all("cli/commands"))
end

---`tousle SCRIPT` is short for `tousle run SCRIPT`.
---@param words string[]
---@param commands table<string, true>
local function imply_run(words, commands)
  for index, word in ipairs(words) do
    if not word:find("^%-") and words[index - 1] ~= "--threads" then
      if commands[word] then return end
      if paths.extension(word) ~= "lua" and core.stat(word) ~= "file" then
        cli.wrong_usage(
          "no command '%s'; %s",
          word,
          errors.suggest(word, util.sorted_keys(commands))
        )
      end
      return table.insert(words, index, "run")
    end
  end
  if #words == 0 then words[1] = "repl" end
end

---Loads only the command that is named first, unless the words may ask for the list of them.
---@param words string[]
---@return table<string, tousle.Command>
local function commands_for(words)
  local names = {}
  for _, file in ipairs(core.list(paths.library .. "/cli/commands")) do
    names[file:gsub("%.lua$", "")] = true
  end
  imply_run(words, names)
  if words[1] == "--version" then return {} end
  if not names[words[1]] then return library.require_all("cli/commands") end
  return { [words[1]] = require("tousle.cli.commands." .. words[1]) }
end

---@param words string[]
local function dispatch(words)
  collectgarbage("stop") -- nearly all that loading makes is kept
  local commands = commands_for(words)
  local ok, args = make_parser(commands):pparse(words)
  if not ok then
    local topic = commands[words[1]] and words[1] .. " " or ""
    cli.wrong_usage("%s; see 'tousle %s--help'", args:gsub("\n", "; "), topic)
  end
  args.settings = {}
  for _, word in ipairs(args.words or {}) do
    local name, text = word:match("^([%a_][%w_]*)=(.*)$")
    if not name then cli.wrong_usage("'%s' is not of the form name=value", word) end
    args.settings[name] = text
  end
  local tousle = require "tousle"
  collectgarbage("restart")
  local key = args.words and (args.script and "script" or "source")
  if key and args[key] and core.stat(args[key] .. "/groom.lua") then -- a project's folder
    args[key] = require("tousle.cli.project").find(args[key])
  end
  if key and args[key] then args[key] = paths.tidy(args[key]) end
  if args.threads then
    local count = args.threads:find("^%d+$") and tonumber(args.threads) or 0
    if count < 1 or count > 256 then
      cli.wrong_usage("--threads takes a number from 1 to 256, not '%s'", args.threads)
    end
    tousle.configure { threads = count }
  end
  progress.install(args.progress)
  commands[args.command].run(args)
  if args.profile then
    io.stderr:write(
      profile.report(),
      ("peak memory %.0f MB, %d threads, %s\n"):format(
        select(2, core.memory()) / 1e6,
        core.threads(),
        core.simd()
      )
    )
  end
end

---@param words string[]
---@return integer status
function cli.main(words)
  local ok, failure = xpcall(function()
    dispatch(words)
  end, function(message)
    return os.getenv("TOUSLE_TRACE") and type(message) == "string" and debug.traceback(message)
      or message
  end)
  progress.clear()
  if ok then return 0 end
  local usage = type(failure) == "table" and rawget(failure, "usage")
  io.stderr:write(usage and "tousle: " .. usage or errors.explain(failure), "\n")
  return usage and WRONG_USAGE or FAILED
end

return cli
