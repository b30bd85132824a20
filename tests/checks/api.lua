-- Lists everything that is public, one item to a line. `make docs` keeps it as docs/api.txt, and a
-- spec compares the two, so that no name comes or goes unnoticed.

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local cli = require "tousle.cli"
local library = require "tousle.script.library"
local manual = require "tousle.help.manual"
local schema = require "tousle.graph.schema"
local support = require "support"
local tousle = require "tousle"
local util = require "tousle.util"

local OPERATOR = "doc each_strand expand hidden input name options output version"
local OPTION = "animated default doc field max min optional required unit_length"
local ENVIRONMENT = "TOUSLE_PATH TOUSLE_SIMD TOUSLE_THREADS TOUSLE_TRACE"

-- The stable part of the C library: functions, macros, types, and members of structs.
local C = [[TSL_VERSION tsl_status tsl_context.status tsl_context.message tsl_context.warning
  tsl_context.cancel tsl_fail TSL_TRY tsl_retain tsl_release tsl_block_size TSL_SCOPE tsl_hold
  TSL_NEW tsl_task tsl_parallel tsl_set_threads tsl_stop_threads tsl_vec3.x tsl_dvec3.x
  tsl_strands.count tsl_strands.offsets tsl_strands.origin tsl_strands.positions tsl_strands.ids
  tsl_strands_from_points tsl_strands_edit tsl_strands_validate tsl_domain tsl_meaning
  tsl_attribute_data tsl_attribute_add tsl_field_constant tsl_file_read tsl_hair_file_read
  tsl_hair_file_write]]

local lines = {}
local function add(format, ...)
  lines[format:format(...)] = true
end

local function add_options(owner, options)
  for _, option in ipairs(options or {}) do
    local own, path = option.item or option, owner .. option.name
    local words = { option.item and "list of" }
    words[#words + 1] = own.choices and table.concat(own.choices, "|") or own.of or own.type
    words[#words + 1] = own.unit and "in " .. own.unit
    words[#words + 1] = own.field and "or field" or own.animated and "or keys" or nil
    words[#words + 1] = option.optional and "or false" or nil
    words[#words + 1] = option.required and "(required)" or nil
    add("%s: %s", path, table.concat(words, " "))
    if own.includes then add("%s: %s", path, own.includes) end
    add_options(path .. ".", own.options)
  end
end

-- The options that a function checks a table against, found by giving it one.
local function options_of(call)
  local check, found = schema.check, nil
  function schema.check(place, declared, given, prefix)
    if type(given) == "table" and rawget(given, "probe") then found = declared end
    return check(place, declared, given, prefix)
  end
  pcall(call, { probe = true })
  schema.check = check
  return found
end

local function with_options(name, call, ...)
  local count, before = select("#", ...), { ... }
  local options = options_of(function(probe)
    before[count + 1] = probe
    call(util.unpack(before))
  end)
  add_options(name .. " ", assert(options, name .. " checks no options"))
end

for name, member in pairs(tousle) do
  add("lua tousle.%s: %s", name, type(member))
end
for name, member in pairs(tousle.op) do
  add("lua tousle.op.%s: %s", name, type(member))
end
for name, member in pairs(tousle.math) do
  if member ~= math[name] then add("lua tousle.math.%s: function", name) end
end
for name in pairs(getmetatable(tousle.field.arc())) do
  if not name:find("^_") then add("lua a_field:%s: function", name) end
end
for _, topic in ipairs(manual.topics()) do
  local name = "lua " .. topic.usage:gsub("^return", topic.name):match("^[%w_.:]+")
  local inputs = topic.operator and table.concat(topic.operator.inputs, ", ", 2)
  if topic.operator then
    add("%s(%s) -> %s", name, inputs, topic.operator.output)
  elseif not topic.usage:find("^return") and not lines[name .. ": function"] then
    add("lua %s", topic.usage)
  end
  add_options(name .. " ", topic.options)
end
for name in OPERATOR:gmatch("%S+") do
  add("lua tousle.op.define %s", name)
end
for name in OPTION:gmatch("%S+") do
  add("lua tousle.op option %s", name)
end

local field, hair = tousle.field, tousle.hair { { { 0, 0, 0 }, { 0, 1, 0 } } }
with_options("lua field.attribute", field.attribute, "name")
with_options("lua field.ball", field.ball)
with_options("lua field.color_map", field.color_map, "map.png")
with_options("lua field.flow", field.flow, hair)
with_options("lua field.flow_map", field.flow_map, "map.png")
with_options("lua field.whorl", field.whorl, hair)
with_options("lua field.fn", field.fn, print)
with_options("lua field.map", field.map, "map.png")
with_options("lua field.noise", field.noise)
with_options("lua field.plane", field.plane)
with_options("lua field.random", field.random, 0, 1)
with_options("lua hair:diff", hair.diff, hair, hair)
with_options("lua tousle.configure", tousle.configure)

for extension, format in pairs(library.require_all("io/formats")) do
  for way, verb in pairs { read = "reads", open = "reads", write = "writes", stream = "writes" } do
    for kind in pairs(format[way] or {}) do
      add("file .%s %s %s", extension, verb, kind)
    end
  end
end

for _, kind in ipairs { "presets", "recipes", "rigs" } do
  for name in pairs(library.files(kind)) do
    add("lua tousle.%s.%s: %s", kind, name, type(library.load(kind, name)))
  end
end

local function add_command(name, command)
  local usage = { name }
  for index, argument in ipairs(command._arguments) do
    local word = argument._argname or argument._name:upper()
    usage[index + 1] = argument._minargs == 0 and "[" .. word .. "]" or word
  end
  add("command %s", table.concat(usage, " "))
  if command._name == "view" then -- its source may be left out now, and version 1.0 listed it thus
    add("command %s", (table.concat(usage, " "):gsub("%[(%u+)%]", "%1", 1)))
  end
  for _, option in ipairs(command._options) do
    if not option._hidden and option._name ~= "-h" then
      add("command %s %s%s", name, option._name, option._maxargs > 0 and " VALUE" or "")
    end
  end
  for _, inner in ipairs(command._commands) do
    add_command(name .. " " .. inner._name, inner)
  end
end
add_command("tousle", cli.parser())
for name in ENVIRONMENT:gmatch("%S+") do
  add("environment %s", name)
end

local headers, seen = "", {}
local function include(path)
  if seen[path] then return end
  seen[path] = true
  local text = support.read("core/" .. path)
  headers = headers .. text
  for inner in text:gmatch('#include "(.-)"') do
    include(inner)
  end
end
include("tousle.h")
headers = headers:gsub("//[^\n]*", "")

local function declaration(name)
  local owner, member = name:match("^(.*)%.(.*)")
  if owner then
    for part in (headers:match("struct " .. owner .. " (%b{})") or ""):gmatch("[^;{]+") do
      if part:find("%f[%w_]" .. member .. "%f[^%w_]") then return owner .. ": " .. part end
    end
  elseif name:find("^%u") then
    return headers:match("#define " .. name .. "%b()") or headers:match("(#define " .. name .. ") ")
  else
    return headers:match("enum " .. name .. " %b{}")
      or headers:match("\n(%a[%w_ ]*[ *]" .. name .. "%b())")
  end
end
for name in C:gmatch("%S+") do
  add("c %s", (assert(declaration(name), "the core has no " .. name):gsub("%s+", " ")))
end

-- All of the player's header is public.
local player = support.read("core/player/tousle_player.h"):gsub("//[^\n]*", ""):gsub("%s+", " ")
for call in player:gmatch("TSL_PLAYER_API ([%a][%w_ ]*[ *]tsl_player_[%w_]+%b());") do
  add("c %s", call)
end
for list in player:gmatch("enum (%b{})") do
  add("c player: enum %s", list)
end
for name, members in player:gmatch("struct (tsl_player[%w_]*) (%b{})") do
  for member in members:gmatch("[{;] ([^;}]+)") do
    add("c %s: %s", name, member)
  end
end

print("# Everything that is public; see compatibility.md. Written by `make docs`.")
print(table.concat(util.sorted_keys(lines), "\n"))
