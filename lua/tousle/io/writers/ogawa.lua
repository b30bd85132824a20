-- An Alembic file being written: a tree of objects, compounds and properties, in Ogawa's container.
-- Samples go to the file as they arrive, and only where they went is remembered. The tree itself is
-- written at the end, children first. A node is eight bytes: its offset, with the top bit set for data.

local core = require "tousle.native"
local errors = require "tousle.errors"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local NO_GROUP, NO_DATA = ("\0"):rep(8), ("\0"):rep(7) .. "\128"
local LAYOUT_VERSION, LIBRARY_VERSION = 0, 10808

-- The parts of the word that starts a property's header.
local SCALAR, ARRAY, WIDE_COUNTS = 1, 2, 8
local HAS_CLOCK, ONE_LENGTH, CONSTANT, INLINE_METADATA = 2 ^ 8, 2 ^ 10, 2 ^ 11, 255 * 2 ^ 20
local TYPES = { bool = 0, u8 = 1, i16 = 4, u32 = 5, i32 = 6, f32 = 10, f64 = 11, string = 12 }

---An object, a compound, or a property with samples.
---@class tousle.AbcEntry
---@field name string
---@field metadata string
---@field is_object? boolean
---@field children tousle.AbcEntry[]
---@field named table<string, tousle.AbcEntry>
---@field form? integer a property's kind, type and extent, as its header has them
---@field once? boolean it has one sample, whatever the time
---@field samples string[] their nodes
---@field key? string of the last sample
---@field digest string of all of them

---@class tousle.AbcSample
---@field values? any an array
---@field text? string or the bytes of a scalar, or with `is_array`, of an array
---@field is_array? boolean
---@field extent? integer numbers in an element
---@field metadata? string
---@field once? boolean later samples are ignored

---@class tousle.AbcTree
---@field output any
---@field file tousle.File
---@field size integer bytes so far
---@field top tousle.AbcEntry
---@field timed tousle.AbcEntry[] the properties that have every sample
---@field closed integer samples so far
---@field clock? { fps: number, times: number[] } with the seconds of the samples in the first frame
local Tree = {}
Tree.__index = Tree

---@param ... number
---@return string
local function words(...)
  return core.pack("i32", { ... })
end

---@param text string
---@return string
local function counted(text)
  return words(#text) .. text
end

---@param text string
---@return string sixteen bytes
local function hash(text)
  return (
    core.digest(text):gsub("..", function(hex)
      return string.char(tonumber(hex, 16))
    end)
  )
end

---@param name string
---@param metadata? string
---@param is_object? boolean
---@return tousle.AbcEntry
local function new_entry(name, metadata, is_object)
  return {
    name = name,
    metadata = metadata or "",
    is_object = is_object,
    children = {},
    named = {},
    samples = {},
    digest = "",
  }
end

---Appends a count and some bytes, and returns their offset as a node.
---@param count integer
---@param bytes string
---@return string
function Tree:append(count, bytes)
  local node = core.pack("i64", { self.size })
  task.now(
    core.output_text(self.output, { text = core.pack("i64", { count }) .. bytes }),
    self.file
  )
  self.size = self.size + 8 + #bytes
  return node
end

---@param nodes string[]
---@return string
function Tree:group(nodes)
  return #nodes > 0 and self:append(#nodes, table.concat(nodes)) or NO_GROUP
end

---@param bytes string
---@param values? any these follow the bytes
---@param size? integer of the values
---@return string
function Tree:data(bytes, values, size)
  local node = self:append(#bytes + (size or 0), bytes)
  if values then
    task.await(core.output_bytes(self.output, values), self.file)
    self.size = self.size + size
  end
  return node:sub(1, 7) .. "\128"
end

---Finds or makes a compound or an object.
---@param parent tousle.AbcEntry
---@param name string
---@param metadata? string
---@param is_object? boolean
---@return tousle.AbcEntry
function Tree.child(_, parent, name, metadata, is_object)
  if not parent.named[name] then
    parent.named[name] = new_entry(name, metadata, is_object)
    table.insert(parent.children, parent.named[name])
  end
  return parent.named[name]
end

---Adds a sample to a property. One that repeats its last, or a sibling's, takes no room in the file.
---@param parent tousle.AbcEntry
---@param name string
---@param type string of its numbers
---@param sample tousle.AbcSample
function Tree:put(parent, name, type, sample)
  local entry = self:child(parent, name, sample.metadata)
  local kind = (sample.values or sample.is_array) and ARRAY or SCALAR
  local form = kind + 16 * TYPES[type] + 4096 * (sample.extent or 1)
  if not entry.form then
    entry.form, entry.once = form, sample.once
    self.timed[#self.timed + 1] = not entry.once and entry or nil
  elseif entry.once then
    return
  elseif entry.form ~= form or entry.metadata ~= (sample.metadata or "") then
    errors.raise(
      self.file,
      "'%s' changes its type between frames; keep the attributes constant",
      name
    )
  end
  local key, size = core.abc_key(sample.values or sample.text)
  local node = size == 0 and NO_DATA or nil
  for _, other in ipairs(parent.children) do
    node = node or other.key == key and other.samples[#other.samples] or nil
  end
  node = node
    or sample.values and self:data(key, sample.values, size)
    or self:data(key .. sample.text)
  entry.key, entry.digest, entry.samples[#entry.samples + 1] =
    key, core.digest(entry.digest .. key), node
end

function Tree:close_sample()
  self.closed = self.closed + 1
  for _, entry in ipairs(self.timed) do
    if #entry.samples ~= self.closed then
      errors.raise(
        self.file,
        "only some frames have '%s'; keep the attributes constant",
        entry.name
      )
    end
  end
end

---Writes the group of a property's samples.
---@param entry tousle.AbcEntry
---@return string node
---@return number flags of its header
---@return string counts which follow them there
function Tree:write_samples(entry)
  local is_array, constant, nodes = entry.form % 4 == ARRAY, true, {}
  for _, node in ipairs(entry.samples) do
    constant = constant and node == entry.samples[1]
  end
  for index = 1, constant and 1 or #entry.samples do
    nodes[#nodes + 1] = entry.samples[index]
    nodes[#nodes + 1] = is_array and NO_DATA or nil -- its dimensions, which follow from its size
  end
  local timed = self.clock and not entry.once
  local flags = entry.form
    + (timed and HAS_CLOCK or 0)
    + (constant and CONSTANT or 0)
    + ((constant or not is_array) and ONE_LENGTH or 0)
  return self:group(nodes), flags, words(#entry.samples) .. (timed and words(1) or "")
end

---Writes the properties of a compound or an object.
---@param owner tousle.AbcEntry
---@return string node
---@return string digest of all that is under it
function Tree:write_properties(owner)
  local nodes, headers, digests = {}, {}, {}
  for _, entry in ipairs(owner.children) do
    if not entry.is_object then
      local flags, counts, digest = 0.0, "", entry.digest
      local node
      if entry.form then
        node, flags, counts = self:write_samples(entry)
      else
        node, digest = self:write_properties(entry)
      end
      local described = entry.metadata ~= ""
      nodes[#nodes + 1], digests[#digests + 1] = node, digest
      headers[#headers + 1] = words(flags + WIDE_COUNTS + (described and INLINE_METADATA or 0))
        .. counts
        .. counted(entry.name)
        .. (described and counted(entry.metadata) or "")
    end
  end
  nodes[#nodes + 1] = nodes[1] and self:data(table.concat(headers))
  return self:group(nodes), hash(table.concat(digests) .. table.concat(headers))
end

---@param object tousle.AbcEntry
---@return string node
---@return string digest
function Tree:write_object(object)
  local properties, own = self:write_properties(object)
  local nodes, headers, digests = { properties }, {}, {}
  for _, entry in ipairs(object.children) do
    if entry.is_object then
      nodes[#nodes + 1], digests[#digests + 1] = self:write_object(entry)
      headers[#headers + 1] = counted(entry.name) .. "\255" .. counted(entry.metadata)
    end
  end
  local hashes = own .. hash(table.concat(digests) .. table.concat(headers))
  nodes[#nodes + 1] = self:data(table.concat(headers) .. hashes)
  return self:group(nodes), hashes
end

---Writes the tree, and marks the file as complete. The caller commits the output.
function Tree:finish()
  local function sampling(samples, cycle, times)
    return words(samples) .. core.pack("f64", { cycle }) .. words(#times) .. core.pack("f64", times)
  end
  local clocks, metadata = sampling(1, 1, { 0 }), "_ai_Application=Tousle"
  if self.clock then
    clocks = clocks .. sampling(self.closed, 1 / self.clock.fps, self.clock.times)
    metadata = metadata .. (";_ai_DCC_FPS=%.6f"):format(self.clock.fps)
  end
  local root = self:group {
    self:data(words(LAYOUT_VERSION)),
    self:data(words(LIBRARY_VERSION)),
    (self:write_object(self.top)),
    self:data(metadata),
    self:data(clocks),
    NO_DATA, -- the table of metadata, which is all inline
  }
  task.now(core.patch_output(self.output, { offset = 5, text = "\255\0\1" .. root }), self.file)
end

---@param output any
---@param take tousle.Take
---@return tousle.AbcTree
return function(output, take)
  local tree =
    { output = output, file = take.file, size = 16, top = new_entry(""), timed = {}, closed = 0 }
  local in_a_frame = #(take.options.shutter or { 0 })
  tree.clock = take.moving
      and { fps = take.fps, times = { util.unpack(take.times, 1, in_a_frame) } }
    or nil
  task.now(core.output_text(output, { text = "Ogawa\0\0\1" .. NO_GROUP }), take.file)
  return setmetatable(tree, Tree)
end
