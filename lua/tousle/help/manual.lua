-- The reference, gathered from declarations: as help text, and as a Markdown page.

local errors = require "tousle.errors"
local expect = require "tousle.graph.expect"
local export = require "tousle.io.export"
local library = require "tousle.script.library"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local readings = require "tousle.graph.readings"
local render = require "tousle.render"
local style = require "tousle.groom.style"
local terms = require "tousle.field.terms"
local util = require "tousle.util"

local manual = {}

---@class tousle.Topic
---@field section string
---@field name string
---@field usage string
---@field doc string
---@field options? tousle.Option[]
---@field operator? tousle.Operator

-- The functions that are not operators.
---@type [string, string, tousle.Option[]?][]
local FUNCTIONS = {
  {
    "render(scene, path, { ... })",
    "Draw a value, or a table of them, as a PNG. Returns the paths.",
    render.options,
  },
  {
    "camera(path, { ... })",
    "A glTF, FBX or Alembic camera for `render`: `{ position, target, up, fov }`, as functions of seconds.",
    require("tousle.characters.cameras").options,
  },
  {
    "expect(hair, { ... })",
    "Stop the script with an error if the hair breaks any of these limits. Returns "
      .. "the measurements.",
    expect.options,
  },
  {
    "export(scene, { ... })",
    "Export a scene for another program, following a recipe. Returns a list of the "
      .. "files, and advice on importing them.",
    export.options,
  },
  {
    "sequence { rigs, shots, ... }",
    "Describe a sequence for `tousle bake`: the hair rigs, and the shots to simulate "
      .. "them in.",
    require("tousle.shots.options").SEQUENCE,
  },
  {
    "keys { [seconds] = value, ease = false }",
    "Animate a number or vector with keyframes. It holds its first and last values "
      .. "outside them.",
  },
  {
    "arg(name, default)",
    "The value given as `name=value` on the command line, converted to the type of "
      .. '`default`. Given an option instead, as in `tousle.arg(op.length("fringe", { default = 0.1, max = 0.2 }))`, '
      .. "it also checks the value.",
  },
  {
    "cm(length)",
    "Convert centimetres to metres. `tousle.mm` converts millimetres. Both also take " .. "fields.",
  },
  {
    "math",
    "Lua's `math`, and `pow(x, y)`, with the same results on every system. The `tousle` command's "
      .. "own `math` and `^` already have those, so this is for other Lua programs.",
  },
  {
    "configure { threads, cache, memory }",
    "Set the number of threads, the size of the cache and the memory limit, both in "
      .. "bytes. None of them changes a result.",
  },
  { "style { name, doc, options, build }", "Declare a style." },
  { "op.define { name, doc, input, options, expand or each_strand }", "Declare an operator." },
  {
    "op.number(name, { default, min, max, field, doc })",
    "Declare an option. `length`, `angle`, `seconds`, `integer`, `boolean`, `text` and `vector` are "
      .. "alike. `choice`, `value`, `list` and `group` first take the words, the type, the item or the "
      .. "members. `op.mask`, `op.seed` and `op.parting(default)` are ready made.",
  },
  {
    "op.type(name, check)",
    "Make a constructor for a new type of option. `check(option, value, path, place)` returns the value to use.",
  },
  {
    "op.check(place, options, given)",
    "Check a table against declared options, and fill in defaults. In `expand`, `op.place()` is the call's place.",
  },
}

---The documented functions of one of the library's modules, read from their comments.
---@param module string
---@param prefix string what their definitions start with
---@param shown string what stands for that in a call
---@param topics tousle.Topic[]
local function add_commented(module, prefix, shown, topics)
  local doc = {}
  for line in io.lines(("%s/%s.lua"):format(paths.library, module)) do
    local name, arguments = line:match("^function " .. prefix .. "(%l[%w_]*)(%b())")
    if name and #doc > 0 then
      table.insert(topics, {
        section = "Fields",
        name = name,
        usage = shown .. name .. arguments,
        doc = table.concat(doc, " "),
      })
    end
    local parameter, about = line:match("^%-%-%-@param opts%?? (%b{}) ?(.*)")
    doc[#doc + 1] = line:match("^%-%-%-([^@].*)")
      or parameter and ("Options: `%s`%s."):format(parameter, about ~= "" and "; " .. about or "")
    if not line:find("^%-%-%-") then doc = {} end
  end
end

---The scripts of one kind, as far as they load and are declared.
---@param kind string
---@param topics tousle.Topic[]
---@param describe fun(found: any): table?, string? its declaration, and the arguments of a call
local function add_scripts(kind, topics, describe)
  for _, name in ipairs(util.sorted_keys(library.files(kind))) do
    local ok, found = pcall(library.load, kind, name)
    local declared, arguments = describe(ok and found)
    table.insert(topics, {
      section = kind:gsub("^%l", string.upper),
      name = name,
      usage = ("tousle.%s.%s%s"):format(kind, name, arguments or "(...)"),
      doc = declared and declared.doc or "One of your own.",
      options = declared and declared.options,
    })
  end
end

---@return tousle.Topic[]
function manual.topics()
  local topics = {}
  for _, entry in ipairs(FUNCTIONS) do
    table.insert(topics, {
      section = "Functions",
      name = entry[1]:match("^[%w.]+"),
      usage = "tousle." .. entry[1],
      doc = entry[2],
      options = entry[3],
    })
  end
  add_commented("field/init", "field%.", "field.", topics)
  add_commented("field/skin", "field%.", "field.", topics)
  add_commented("field/terms", "Field:", "a_field:", topics)
  for _, operator in ipairs(op.all) do
    local subject, others = operator.inputs[1], table.concat(operator.inputs, ", ", 2)
    table.insert(topics, {
      section = subject and "Methods of " .. (subject == "any" and "any value" or subject)
        or "Functions",
      name = operator.name,
      usage = operator.usage or ("%s%s { %s... }"):format(
        subject and subject:gsub("^any$", "value") .. ":" or "tousle.",
        operator.name,
        others ~= "" and others .. ", " or ""
      ),
      doc = operator.doc or "",
      options = operator.options,
      operator = operator,
    })
  end
  for _, reading in ipairs(readings.all) do
    local any = reading.type == "any"
    table.insert(topics, {
      section = "Methods of " .. (any and "any value" or reading.type),
      name = reading.name,
      usage = (any and "value" or reading.type) .. ":" .. reading.usage,
      doc = reading.doc,
      options = reading.options and reading.options(),
    })
  end
  add_scripts("styles", topics, function(found)
    return style.declared[found], "(scalp, { ... })"
  end)
  add_scripts("rigs", topics, function(found)
    local rig = op.of[found]
    return rig, rig and ("(%s, { ... })"):format(table.concat(rig.inputs, ", "))
  end)
  table.insert(topics, {
    section = "Recipes",
    name = "recipe",
    usage = "return { ... }",
    doc = "A recipe is a file in recipes/ that returns this table. Shipped: "
      .. table.concat(util.sorted_keys(library.files("recipes")), ", ")
      .. ".",
    options = export.recipe,
  })
  table.sort(topics, function(a, b)
    if a.section ~= b.section then return a.section < b.section end
    return a.name < b.name or (a.name == b.name and a.usage < b.usage)
  end)
  return topics
end

---@param value any
---@return string
local function literal(value)
  if type(value) == "number" then return ("%.6g"):format(value) end
  if type(value) == "string" then return '"' .. value .. '"' end
  if type(value) ~= "table" then return tostring(value) end
  return #value > 0 and "{ " .. table.concat(util.map(value, literal), ", ") .. " }" or "{}"
end

---@param option tousle.Option
---@return string
local function takes(option)
  local own = option.item or option
  local text = own.choices and table.concat(own.choices, ", ") or own.of or own.type
  if own.unit and own.unit ~= "share" then
    text = own.type == "number" and own.unit or ("%s, %s"):format(text, own.unit)
  end
  if own.type == "group" then text = "table" end
  if option.item then text = "list: " .. text end
  if own.field or own.animated then text = text .. (own.field and ", or a field" or ", or keys") end
  return text .. (option.optional and ", or false" or "")
end

---Each option as `{ name, what it takes, default, doc }`, with the members of tables after them.
---@param options? tousle.Option[]
---@param prefix? string
---@param rows? string[][]
---@return string[][]
local function option_rows(options, prefix, rows)
  rows, prefix = rows or {}, prefix or ""
  for _, option in ipairs(options or {}) do
    local default = option.required and "required" or ""
    if option.default ~= nil and not terms.is_field(option.default) and not option.options then
      default = literal(option.default)
    end
    rows[#rows + 1] = { prefix .. option.name, takes(option), default, option.doc or "" }
    option_rows(option.options or (option.item or {}).options, prefix .. option.name .. ".", rows)
  end
  return rows
end

---Words filled into lines under an indent.
---@param words string[]
---@return string
function manual.filled(words)
  local lines = { "" }
  for _, word in ipairs(words) do
    if #lines[#lines] + #word > 94 then lines[#lines + 1] = "" end
    lines[#lines] = lines[#lines] .. "  " .. word
  end
  return table.concat(lines, "\n")
end

---Every topic's name, by section.
---@return string
function manual.index()
  local parts, names = {}, {}
  local topics = manual.topics()
  for index, topic in ipairs(topics) do
    names[#names + 1] = names[#names] ~= topic.name and topic.name or nil
    if topic.section == "Recipes" then
      names = {}
    elseif (topics[index + 1] or {}).section ~= topic.section then
      parts[#parts + 1], names = topic.section .. "\n" .. manual.filled(names), {}
    end
  end
  for _, kind in ipairs { "presets", "recipes" } do
    parts[#parts + 1] = kind:gsub("^%l", string.upper)
      .. "\n"
      .. manual.filled(util.sorted_keys(library.files(kind)))
  end
  return table.concat(parts, "\n\n")
end

---The help on a name, or else nil and what to say instead.
---@param name string
---@return string?
---@return string?
function manual.help(name)
  local lines, names = {}, {}
  local wanted = name:match("[%w_]*$"):lower()
  for index, topic in ipairs(manual.topics()) do
    names[index] = topic.name
    if
      topic.name:match("[%w_]*$"):lower() == wanted
      or topic.section:lower():gsub("s$", "") == wanted:gsub("s$", "")
    then
      lines[#lines + 1] = ("%s%s\n%s"):format(#lines > 0 and "\n" or "", topic.usage, topic.doc)
      for _, row in ipairs(option_rows(topic.options)) do
        local default = row[3] == "" and ""
          or row[3] == "required" and "; required"
          or "; default " .. row[3]
        lines[#lines + 1] = ("  %-18s %s (%s%s)"):format(row[1], row[4], row[2], default)
      end
    end
  end
  for _, kind in ipairs { "presets", "rigs", "recipes" } do
    for found, path in pairs(library.files(kind)) do
      local file = found:lower() == wanted and io.open(path)
      names[#names + 1] = found
      if file then
        lines[#lines + 1] = ("%s%s\n%s"):format(
          #lines > 0 and "\n" or "",
          path,
          (file:read("*a"):gsub("\n$", ""))
        )
        file:close()
      end
    end
  end
  if #lines > 0 then return table.concat(lines, "\n") end
  local meanings = errors.meanings(wanted, names)
  if meanings[1] then
    local entries = util.map(meanings, function(meaning)
      return (manual.help(meaning))
    end)
    return ("For '%s', Tousle has %s.\n\n%s"):format(
      wanted,
      table.concat(meanings, ", "),
      table.concat(entries, "\n\n")
    )
  end
  local hint = errors.suggest(wanted, names)
  return nil,
    ("no help on %s; %s"):format(
      errors.describe(name),
      hint:find("^did") and hint or "'tousle help' lists the topics"
    )
end

---@return string
function manual.markdown()
  local lines, section =
    {
      "# Reference",
      "",
      "Made from the declarations by `make docs`; `tousle help NAME` prints any entry. Every operator",
      "also takes `name`. An option that takes a field also takes keys or a function of seconds.",
    }, nil
  for _, topic in ipairs(manual.topics()) do
    if topic.section ~= section then lines[#lines + 1] = "\n## " .. topic.section end
    section = topic.section
    lines[#lines + 1] = ("\n### `%s`\n\n%s"):format(topic.usage, topic.doc)
    for index, row in ipairs(option_rows(topic.options)) do
      if index == 1 then
        lines[#lines + 1] = "\n| Option | Takes | Default | |\n|---|---|---|---|"
      end
      lines[#lines + 1] = ("| `%s` | %s | %s | %s |"):format(
        row[1],
        row[2],
        row[3],
        (row[4]:gsub("|", "\\|"))
      )
    end
  end
  return table.concat(lines, "\n")
end

return manual
