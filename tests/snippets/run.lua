-- Runs the snippets of one page in order, in the current folder, and prints each failure.
--
-- A snippet sees the variables of those above it, and then those in world.lua. Every value that it
-- makes is evaluated. One whose first line is `-- NAME.lua` is also saved under that name.

local root = assert(os.getenv("TOUSLE_CHECKOUT"))
package.path = ("%s/tests/?.lua;%s/tests/?/init.lua;%s"):format(root, root, package.path)

local pages = require "snippets.pages"
local support = require "support"
local tousle = require "tousle"
local values = require "tousle.graph.values"
local world = require "snippets.world"

local path, timed = tousle.arg("page", ""), tousle.arg("times", false)
local page, env = support.read(root .. "/" .. path), setmetatable({}, { __index = world.names })
assert(load(world.pages[path] or "", "=world", "t", world.names))()
require("tousle.errors").on_warning = function() end
package.path = package.path .. ";" .. root .. "/?.lua" -- for snippets of the viewer's panels

local made, new_value = {}, values.new
function values.new(node)
  table.insert(made, node)
  return new_value(node)
end

local run = {}

function run.lua(block)
  if block.file then
    support.shell("mkdir -p " .. support.quote(block.file:match("^(.*)/") or "."))
    support.write(block.file, block.text)
  end
  local source = ("\n"):rep(block.line) .. block.text
  source = source:gsub("\nlocal ([%w_, ]+ =)", "\n%1"):gsub("\nlocal function", "\nfunction")
  local chunk, message = load(source, "@" .. path, "t", env)
  -- Some are a few options, out of their table; they are given to `simulate`.
  local options = not chunk and load("return {" .. source .. "}", "@" .. path, "t", env)
  made = {}
  if options then
    env.goal:simulate(options())
  else
    assert(chunk, message)()
  end
  for _, node in ipairs(made) do
    if (node.where or ""):find(path, 1, true) or options then node.value:evaluate() end
  end
end

local function shell(command)
  local status, _, complaint = support.shell(command)
  assert(status == 0, ("exit status %d: %s"):format(status, complaint))
  return complaint
end

function run.shell(block)
  shell("sh -e " .. support.write("snippet.sh", block.text) .. " < /dev/null")
end

function run.repl(block)
  local typed = block.text:gsub("%f[%w]show%f[%W][^\n]*", "") -- which needs a display
  local complaint = shell("tousle < " .. support.write("typed.txt", typed))
  assert(complaint:gsub("warning: [^\n]*\n", "") == "", complaint)
end

for _, block in ipairs(pages.blocks(root .. "/" .. path)) do
  if block.kind and not block.excuse then
    local started = require("tousle.native").clock()
    local ok, message = pcall(function()
      world.provide(block.text, page)
      run[block.kind](block)
    end)
    if not ok then io.stderr:write(("%s:%d: %s\n"):format(path, block.line, message)) end
    if timed then print(block.line, require("tousle.native").clock() - started) end
  end
end
