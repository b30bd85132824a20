-- Keys and evaluation. A node's key at a time is a digest of its operator, its options as sampled
-- then, and its inputs' keys; its data is whatever the cache holds under that key, or is computed.
-- A time of nil means at rest. Everything here runs inside a task.

local buffers = require "tousle.field.buffers"
local cache = require "tousle.graph.cache"
local closure = require "tousle.graph.closure"
local core = require "tousle.native"
local errors = require "tousle.errors"
local fusion = require "tousle.graph.fusion"
local profile = require "tousle.graph.profile"
local task = require "tousle.graph.task"
local terms = require "tousle.field.terms"
local time = require "tousle.graph.time"
local util = require "tousle.util"

local graph = {}

---How a scalp was laid out, which its data does not say.
---@class tousle.Layout
---@field head? tousle.Node the measured head that it was drawn on
---@field regions? any the field of its regions
---@field outline? table the options that drew its hairline and features

---@class tousle.Node: tousle.Place
---@field op tousle.Operator
---@field type string of its result: "mesh", "scalp", "hair", "image"...
---@field inputs tousle.Node[]
---@field options table checked, with defaults filled in
---@field label string the operator that the user called
---@field address string survives edits to the script; never part of a key
---@field animated boolean it varies in time
---@field posed boolean it has been moved from its rest pose
---@field start number the time at which it is read when none is given
---@field body? tousle.Node the mesh that the hair rides and collides with
---@field scalp? tousle.Node where its roots are
---@field layout tousle.Layout of a scalp
---@field inner? boolean a step inside a style
---@field value tousle.Value
---@field memo table keys and sampled functions, remembered

local MOST_REMEMBERED = 4096

---The nearest node, from this one back along first inputs, that has a role or passes a test.
---@param node? tousle.Node
---@param wanted tousle.Role|fun(node: tousle.Node): any
---@param through? tousle.Kept|"inputs" look only through operators that keep this; or along every input
---@param seen? table<tousle.Node, any> nodes to leave out; those visited are added
---@return tousle.Node?
function graph.upstream(node, wanted, through, seen)
  seen = seen or {}
  if not node or seen[node] then return nil end
  seen[node] = true
  if node.op.role == wanted or type(wanted) == "function" and wanted(node) then return node end
  local open = (not through or node.op.kept[through]) and 1 or 0
  for index = 1, through == "inputs" and #node.inputs or open do
    local found = graph.upstream(node.inputs[index], wanted, through, seen)
    if found then return found end
  end
end

---A node that cannot change is read at rest, and a still but posed one at one fixed time.
---@param node tousle.Node
---@param seconds? number
---@return number?
local function effective(node, seconds)
  if node.animated or not seconds then return seconds end
  return node.posed and node.start or nil
end

---The input that is the node's whole result at this time, if there is one, and when to read it.
---@param node tousle.Node
---@param seconds? number
---@return tousle.Node?
---@return number?
local function passed_through(node, seconds)
  if node.op.poses and not seconds then return node.inputs[1], nil end
  if node.op.passes then return node.op.passes(node, seconds) end
end

---@param node tousle.Node
---@param seconds? number
---@return number?
local function input_time(node, seconds)
  if node.op.retime then return node.op.retime(node, seconds) end
  return seconds
end

---A function is keyed by what it returns, since its code says nothing of the values it captured.
---@param node tousle.Node
---@param term tousle.Field
---@param seconds? number
---@return { data: any, digest: string }
local function sample_function(node, term, seconds)
  local input = node.inputs[1]
  if not input or input.posed then seconds = nil end
  local sites_key = input and graph.key(input, seconds)
  local known = node.memo[term]
  if known and known.sites == sites_key then return known end
  local sites = input and graph.data(input, seconds)
  if core.type_of(sites) == "scalp" then sites = task.await(core.scalp_probes(sites), node) end
  if core.type_of(sites) ~= "hair" then errors.raise(node, "cannot use field.fn here") end
  local data, digest = buffers.sample(sites, term, node)
  node.memo[term] = { sites = sites_key, data = data, digest = digest }
  return node.memo[term]
end

---Replaces what varies in time by its value now, and writes the result to `text` canonically.
---@param node tousle.Node
---@param value any
---@param seconds? number
---@param text string[]
---@return any
local function sample(node, value, seconds, text)
  if time.varies(value) then
    value = value(seconds or node.start)
    if not util.is_finite(value) and not util.is_plain(value) then
      errors.raise(
        node,
        "a function of time gave %s at %g s; it must give a finite number",
        errors.describe(value),
        seconds or node.start
      )
    end
  end
  if type(value) == "number" then
    text[#text + 1] = value ~= value and "nan" or ("%.17g"):format(value + 0.0)
  elseif type(value) ~= "table" then
    text[#text + 1] = ("%s%d:%s"):format(type(value), #tostring(value), tostring(value))
  elseif rawget(value, "_node") then
    text[#text + 1] = graph.key(value._node, input_time(node, seconds))
  else
    local sampled = {}
    text[#text + 1] = "{"
    for _, key in ipairs(util.sorted_keys(value)) do
      text[#text + 1] = key
      if key == "fn" and terms.is_field(value) then
        sampled.fn = sample_function(node, value, input_time(node, seconds))
        text[#text + 1] = sampled.fn.digest
      else
        sampled[key] = sample(node, value[key], seconds, text)
      end
    end
    text[#text + 1] = "}"
    return setmetatable(sampled, getmetatable(value))
  end
  return value
end

---Samples some options of a node at a time. Returns them, and a text that identifies them.
---@param node tousle.Node
---@param options table
---@param seconds? number
---@return table sampled
---@return string text
function graph.sample(node, options, seconds)
  local text = {}
  return sample(node, options, seconds, text), table.concat(text, " ")
end

-- The first input's data of each node whose options are being realised, which may not be cached.
local subjects = setmetatable({}, { __mode = "kv" })

---An attribute varies along the strand or not according to the hair that it is read on.
---@param node tousle.Node
---@param name string
---@param seconds? number
---@return boolean
local function is_per_point(node, name, seconds)
  local input = node.inputs[1]
  if not input or input.type ~= "hair" then return false end
  local attribute = core.hair_info(subjects[node] or graph.data(input, seconds)).attributes[name]
  return attribute ~= nil and attribute.per == "point"
end

---The attribute `name` of other hair, as each strand of a node's input takes it from the nearest.
---@param node tousle.Node
---@param term tousle.Field
---@param seconds? number
---@return any
local function carried(node, term, seconds)
  local input, source = node.inputs[1], term.image._node
  local at = input and not input.posed and seconds or nil
  if not input then errors.raise(node, "cannot use a mask from `where` here") end
  return graph.shared({ "carried", graph.key(input, at), graph.key(source, seconds) }, function()
    local sites = graph.data(input, at)
    if core.type_of(sites) == "scalp" then sites = task.await(core.scalp_probes(sites), node) end
    if core.type_of(sites) ~= "hair" then
      errors.raise(node, "cannot use a mask from `where` here")
    end
    local options = { from = graph.data(source, seconds), attribute = term.name, nearest = 1 }
    return task.await(core.spread(sites, options), node)
  end)
end

---Turns sampled options into what kernels take: data for values, and the core's fields.
---@param node tousle.Node
---@param value any
---@param seconds? number
---@param keep? boolean false to leave new results out of the cache
---@return any
function graph.realise(node, value, seconds, keep)
  if type(value) ~= "table" then return value end
  if rawget(value, "_node") then return graph.data(value._node, input_time(node, seconds), keep) end
  if terms.is_field(value) then
    if value.kind == "attribute" then
      value.per_point = is_per_point(node, value.name, input_time(node, seconds))
    end
    local data = value.fn and value.fn.data
      or value.kind == "values" and carried(node, value, input_time(node, seconds))
      or graph.realise(node, value.image, seconds)
    return terms.build(
      value,
      data,
      graph.realise(node, value.a, seconds),
      graph.realise(node, value.b, seconds),
      node
    )
  end
  local real = {}
  for key, part in pairs(value) do
    real[key] = graph.realise(node, part, seconds, keep)
  end
  return real
end

-- Seconds that computations have claimed as their own, so that an outer one can leave them out.
local claimed = 0

---Runs `compute`, adding its time, less that of the nodes it evaluates, to a node's cost.
---@param node table
---@param compute function
---@return any
function graph.timed(node, compute)
  local started, before = core.clock(), claimed
  local data = compute()
  local own = core.clock() - started - (claimed - before)
  local cost = profile.of(node)
  cost.runs, cost.seconds, claimed = cost.runs + 1, cost.seconds + own, claimed + own
  return data
end

-- The dense steps inside a style are kept only once they are needed a second time, which shows
-- that someone is editing it. Until then they are fused, or share a few buffers.
local seen, seen_count = {}, 0

-- Results of such steps that a kernel has just made, and that only the next step holds.
local fresh = setmetatable({}, { __mode = "k" })

---@param data any
---@return boolean whether it may be released once it has been read
local function spend(data)
  local spent = fresh[data]
  fresh[data] = nil
  return spent or false
end

---@param key string
local function mark_seen(key)
  if seen_count > MOST_REMEMBERED then
    seen, seen_count = {}, 0
  end
  seen[key], seen_count = true, seen_count + 1
end

---@param node tousle.Node
---@return boolean
local function is_kernel(node)
  return node.op.evaluate ~= nil and debug.getinfo(node.op.evaluate, "S").what == "C"
end

---@param node tousle.Node
---@param seconds? number
---@param options? table
---@param keep? boolean
---@return any
local function compute(node, seconds, options, keep)
  local data, first, spent
  if node.op.key then
    data = node.op.evaluate(node, seconds, keep)
  else
    local count, arguments = #node.inputs, {}
    for index, input in ipairs(node.inputs) do
      arguments[index] = graph.data(input, input_time(node, seconds), keep)
    end
    first, spent = arguments[1], count > 0 and spend(arguments[1])
    subjects[node] = arguments[1]
    arguments[count + 1], arguments[count + 2], arguments[count + 3] =
      graph.realise(node, options, seconds, keep), node, seconds
    subjects[node] = nil
    if node.op.code then
      data = closure.run(node.op.evaluate, util.unpack(arguments, 1, count + 3))
    else
      data = node.op.evaluate(util.unpack(arguments, 1, count + 3))
    end
  end
  if core.is_job(data) then
    if spent and is_kernel(node) then core.release(first) end
    data = ((node.op.quick or keep == false) and task.now or task.await)(data, node)
  end
  if data == nil then errors.raise(node, "the operator's evaluate returned nothing") end
  return data
end

---@param node tousle.Node
---@param seconds? number
---@return { key: string, options?: table, code?: string }
local function identify(node, seconds)
  local known = node.memo[seconds or "rest"]
  if known then return known end
  local through, at = passed_through(node, seconds)
  local code, closed = "", true
  if node.op.code then
    code, closed = closure.key(node.op.code)
  end
  if through then
    known = { key = graph.key(through, at) }
  elseif node.op.key then
    known = { key = core.digest(node.op.identity .. code .. node.op.key(node, seconds)) }
  else
    local options, text = graph.sample(node, node.options, seconds)
    local parts = {
      node.op.identity .. code,
      text,
      node.op.extra_key and node.op.extra_key(node, seconds) or "",
    }
    for _, input in ipairs(node.inputs) do
      parts[#parts + 1] = graph.key(input, input_time(node, seconds))
    end
    -- Code that may read the world outside, such as a file, can only be keyed by what it gives.
    local data = not closed
      and node.op.each_strand
      and graph.timed(node, function()
        return compute(node, seconds, options, false)
      end)
    if data then parts[#parts + 1] = task.await(core.hair_digest(data), node).digest end
    known = { key = core.digest(table.concat(parts, "\n")), options = options, code = code }
    if data then cache.put(known.key, data, { node.address }) end
  end
  node.remembered = (node.remembered or 0) + 1
  if node.remembered > MOST_REMEMBERED then
    node.memo, node.remembered = {}, 0
  end
  node.memo[seconds or "rest"] = known
  return known
end

---@param node tousle.Node
---@param seconds? number
---@return string
function graph.key(node, seconds)
  return identify(node, effective(node, seconds)).key
end

---@param node tousle.Node
---@return boolean
local function is_passing(node)
  local key = node.inner and graph.key(node)
  return key and not seen[key] and not cache.has(key) or false
end

---@param node tousle.Node
---@param hair any
---@return any job
local function job_for(node, hair)
  subjects[node] = hair
  local options = graph.realise(node, identify(node, nil).options, nil, true)
  subjects[node] = nil
  return node.op.evaluate(hair, options, node)
end

---A node's data, computed in one pass with the steps before it that nothing else needs, if any.
---@param node tousle.Node
---@return any
local function compute_fused(node)
  local chain = fusion.chain(node, is_passing)
  if #chain < 2 then return nil end
  local source = graph.data(chain[1].inputs[1])
  local data = fusion.run(chain, source, spend(source), job_for)
  for index = 1, data and #chain - 1 or 0 do
    local cost = profile.of(chain[index])
    cost.runs = cost.runs + 1
    mark_seen(graph.key(chain[index]))
  end
  return data
end

---The node's evaluated data.
---@param node tousle.Node
---@param seconds? number
---@param keep? boolean false for a passing need, such as one solver step, that is not worth caching
---@return any
function graph.data(node, seconds, keep)
  seconds = effective(node, seconds)
  local through, at = passed_through(node, seconds)
  if through then return graph.data(through, at, keep) end
  if not node.animated or not seconds then keep = true end
  local known = identify(node, seconds)
  local data = cache.get(known.key)
  if data ~= nil then
    profile.of(node).hits = profile.of(node).hits + 1
    return data
  end
  if node.op.code and known.code and known.code ~= closure.key(node.op.code) then
    errors.warn(
      node,
      "reads a variable that changed after its result was first used; make that an option"
    )
  end
  data = graph.timed(node, function()
    return compute_fused(node) or compute(node, seconds, known.options, keep)
  end)
  if node.inner and not seen[known.key] then
    mark_seen(known.key)
    fresh[data] = is_kernel(node) or nil
  elseif keep ~= false then
    local cost = profile.of(node)
    local input = node.inputs[1]
    local families =
      { node.address, input and not input.animated and node.op.identity .. graph.key(input) or nil }
    cost.bytes = math.max(cost.bytes, cache.put(known.key, data, families))
  end
  return data
end

---Caches a step of an operator's work that several of its results share.
---@param parts string[] everything that the step depends on
---@param make function
---@return any
function graph.shared(parts, make)
  local key = core.digest(table.concat(parts, "\n"))
  local data = cache.get(key)
  if data == nil then
    data = make()
    cache.put(key, data)
  end
  return data
end

return graph
