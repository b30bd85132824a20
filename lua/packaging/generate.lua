-- Run by `make install`: writes the man page, shell completion and annotations for editors under
-- `out`, from the declarations of the commands and operators.

local cli = require "tousle.cli"
local core = require "tousle.native"
local library = require "tousle.script.library"
local manual = require "tousle.help.manual"
local task = require "tousle.graph.task"
local tousle = require "tousle"
local util = require "tousle.util"

local parser = cli.parser()

local ENVIRONMENT = {
  {
    "TOUSLE_PATH",
    "Folders with your own styles, presets, rigs and recipes, with colons between.",
  },
  { "TOUSLE_THREADS", "As --threads." },
  {
    "TOUSLE_SIMD",
    "The widest vector path to use: baseline, avx2 or avx512. The results are the same.",
  },
  { "TOUSLE_TRACE", "If it is set, an error comes with a Lua traceback." },
}

---@param text string
---@return string
local function roff(text)
  return (text:gsub("\\", "\\e"):gsub("%-", "\\-"):gsub("^[.']", "\\&%0"))
end

---@return string
local function man_page()
  local lines = {}
  local function add(...)
    for _, line in ipairs { ... } do
      lines[#lines + 1] = line
    end
  end
  local function describe(command)
    for _, argument in ipairs(command._arguments) do
      add(".TP", "\\fI" .. roff(argument._argname or argument._name) .. "\\fR")
      add(roff(argument._description))
    end
    for _, option in ipairs(command._options) do
      local value = option._maxargs > 0 and " \\fI" .. roff(option._argname or "VALUE") .. "\\fR"
      local default = type(option._default) == "string"
        and (" %s if absent."):format(option._default)
      if option._name ~= "-h" or command == parser then
        add(".TP", "\\fB" .. roff(table.concat(option._aliases, ", ")) .. "\\fR" .. (value or ""))
        add(roff(option._description .. (default or "")))
      end
    end
  end
  add(('.TH TOUSLE 1 "" "Tousle %s"'):format(tousle.version), ".nh", ".ad l")
  add(".SH NAME", "tousle \\- " .. roff(parser._description:gsub("^%u", string.lower):sub(1, -2)))
  add(".SH SYNOPSIS", ".B tousle", "[\\fIoptions\\fR] [\\fIcommand\\fR] ...")
  add(
    ".SH DESCRIPTION",
    "A script returns a scene, which the commands view, render, export or bake."
  )
  add(
    "\\fBtousle\\fR alone is a REPL, and \\fBtousle\\fR \\fIscript\\fR is short for \\fBtousle run\\fR."
  )
  add("\\fBtousle help\\fR describes the operators.", ".SH OPTIONS")
  describe(parser)
  add(".SH COMMANDS")
  for _, command in ipairs(parser._commands) do
    local usage = command:get_usage():gsub("^Usage: ", ""):gsub("%s+", " "):gsub(" %[%-h%]", "")
    add(".SS " .. command._name, roff(usage), ".PP", roff(command._description))
    describe(command)
  end
  add(".SH ENVIRONMENT")
  for _, variable in ipairs(ENVIRONMENT) do
    add(".TP", ".B " .. variable[1], roff(variable[2]))
  end
  add(".SH EXIT STATUS", "0 for success, 1 for a failed job, and 2 for wrong usage.")
  return table.concat(lines, "\n")
end

---Gives the parser the words that complete what takes a name.
local function offer_names()
  local topics = {}
  for _, topic in ipairs(manual.topics()) do
    topics[topic.name:match("[%w_]*$")] = true
  end
  local NAMES = {
    ["--recipe"] = library.files("recipes"),
    ["--style"] = library.files("styles"),
    topic = topics,
  }
  for _, command in ipairs(parser._commands) do
    for _, list in ipairs { command._options, command._arguments } do
      for _, element in ipairs(list) do
        if NAMES[element._name] then element:choices(util.sorted_keys(NAMES[element._name])) end
      end
    end
  end
end

for _, command in ipairs(parser._commands) do
  for index = #command._options, 1, -1 do
    if command._options[index]._hidden then table.remove(command._options, index) end
  end
end

local files = { ["man/man1/tousle.1"] = man_page() }
offer_names()
files["bash-completion/completions/tousle"] = parser:get_bash_complete()
files["zsh/site-functions/_tousle"] = parser:get_zsh_complete()
files["tousle/types/tousle.lua"] = require("tousle.help.annotations")()

for path, text in pairs(files) do
  path = ("%s/share/%s"):format(tousle.arg("out", ""), path)
  task.now(core.write_text { path = path, text = text:gsub("\n*$", "\n", 1) }, { label = path })
end
