-- Finds the fenced blocks in the manual, and says what each one is.

local pages = {}

-- Blocks that are data, or that another test compiles.
local INERT =
  { python = true, text = true, json = true, csv = true, c = true, glsl = true, hlsl = true }

function pages.all()
  local paths, listing =
    {}, assert(io.popen("ls README.md docs/*.md docs/*/*.md tests/snippets/*/*.md 2> /dev/null"))
  for path in listing:lines() do
    paths[#paths + 1] = path
  end
  listing:close()
  return paths
end

-- Only the lines that follow a prompt, with their continuations.
local function prompted(text, prompt)
  local lines, continued = {}, false
  for line in text:gmatch("(.-)\n") do
    local typed = continued and line or line:match("^" .. prompt .. " (.*)")
    lines[#lines + 1], continued = typed, typed and typed:find("\\$")
  end
  return table.concat(lines, "\n") .. "\n"
end

local function classify(block)
  local language, text = block.language, block.text
  if text:find("^%$ ") then
    block.kind, block.text = "shell", prompted(text, "%$")
  elseif text:find("^> ") then
    block.kind, block.text = "repl", prompted(text, ">")
  elseif language == "sh" or language == "" and text:find("^tousle ") then
    block.kind = "shell"
  elseif language == "lua" then
    block.kind, block.file = "lua", text:match("^%-%- ([%w_/]+%.lua)")
  else
    assert(language == "" or INERT[language], block.where .. ": no test runs " .. language)
  end
  return block
end

-- Each is `{ where, line, language, text, kind, file, excuse }`. `kind` is "lua", "shell", "repl" or
-- nil; `file` is the name that a first comment gives; `excuse` is from `<!-- not run: WHY -->` above.
function pages.blocks(path)
  local blocks, block, number, excuse = {}, nil, 0, nil
  for line in io.lines(path) do
    number = number + 1
    local indent, language = line:match("^( *)```(%w*)")
    if indent and block then
      blocks[#blocks + 1], block = classify(block), nil
    elseif indent then
      block = { language = language, text = "", indent = #indent, line = number, excuse = excuse }
      block.where = path .. ":" .. number
    elseif block then
      block.text = block.text .. line:sub(block.indent + 1) .. "\n"
    end
    excuse = line:match("<!%-%- not run: (.-) %-%->") or line == "" and excuse or nil
  end
  return blocks
end

return pages
