-- Lays out an Alembic file: one transform over one Curves or PolyMesh object. docs/alembic.md says
-- what each attribute becomes. The core stores the samples, and whatever repeats only once.

local core = require "tousle.native"
local formats = require "tousle.io.formats"
local groups = require "tousle.io.groups"
local new_arrays = require "tousle.io.writers.arrays"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local TOP = 0

-- The bytes of curveBasisAndType.
local POLYLINES, B_SPLINES = "\1\0\0\0", "\0\0\2\2"

-- Names that the file writes by itself, and the binding to a scalp that it does not hold.
local RESERVED = {}
for name in
  ([[width root_triangle root_coords Cd nearest_guide groom_width groom_color groom_id
  groom_root_uv groom_guide groom_group_id groom_clumpid]]):gmatch("%S+")
do
  RESERVED[name] = true
end

---@class tousle.AbcWriter
---@field tree any
---@field take tousle.Take
---@field arrays tousle.Arrays
---@field labels? table<string, string> the names in the file of attributes that label strands
local Writer = {}
Writer.__index = Writer

---Finds or makes a compound or an object.
---@param parent integer
---@param name string
---@param metadata? string
---@param is_object? boolean
---@return integer
function Writer:child(parent, name, metadata, is_object)
  local options = { parent = parent, name = name, metadata = metadata, is_object = is_object }
  return task.now(core.abc_child(self.tree, options), self.take.file).index
end

---An object of a schema, and the compound that holds its data.
---@param parent integer
---@param name string
---@param schema string
---@return integer object
---@return integer compound
function Writer:object(parent, name, schema)
  local is_transform = schema == "Xform_v3"
  local compound = is_transform and ".xform" or ".geom"
  local kind = "schema=AbcGeom_"
    .. schema
    .. (is_transform and "" or ";schemaBaseType=AbcGeom_GeomBase_v1")
  local object = self:child(
    parent,
    name,
    ("%s;schemaObjTitle=AbcGeom_%s:%s"):format(kind, schema, compound),
    true
  )
  return object, self:child(object, compound, kind)
end

---Adds a sample to a property.
---@param parent integer
---@param name string
---@param type string of its elements
---@param sample table its `values`, `numbers` or `text`, and any other options of the core's
function Writer:put(parent, name, type, sample)
  sample.parent, sample.name, sample.type, sample.extent = parent, name, type, sample.extent or 1
  sample.is_scalar = not sample.values
  local run = sample.values and task.await or task.now
  run(core.abc_put(self.tree, sample), self.take.file)
end

---Adds a sample to a geometry parameter.
---@param parent integer
---@param name string
---@param wanted table which array, as `Arrays:get` takes it
---@param shape { components?: integer, meaning?: string }
---@param interpretation? string
function Writer:parameter(parent, name, wanted, shape, interpretation)
  local whole, extent = shape.meaning == "index", shape.components or 1
  local metadata = ("arrayExtent=1;geoScope=%s;%sisGeomParam=true;podExtent=%d;podName=%s%s"):format(
    wanted.per_point and "vtx" or "uni",
    interpretation and "interpretation=" .. interpretation .. ";" or "",
    extent,
    whole and "int32_t" or "float32_t",
    shape.meaning == "length" and ";tousleMeaning=length" or ""
  )
  wanted.values = wanted.values or self.arrays:get(wanted)
  self:put(
    parent,
    name,
    whole and "i32" or "f32",
    { values = wanted.values, extent = extent, metadata = metadata }
  )
end

---@param name string
---@return integer object
---@return integer compound
function Writer:transform(name)
  local object, xform = self:object(TOP, name, "Xform_v3")
  local x, y, z = util.unpack(self.arrays.anchor)
  self:put(xform, ".inherits", "bool", { text = "\1" })
  self:put(xform, ".ops", "u8", { text = "\48", once = true }) -- one matrix
  self:put(
    xform,
    ".vals",
    "f64",
    { numbers = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1 }, extent = 16 }
  )
  if self.arrays.anchored then
    self:put(xform, "isNotConstantIdentity", "bool", { text = "\1", once = true })
  end
  return object, xform
end

---@param geom integer
function Writer:points(geom)
  local points, low, high = self.arrays.points, self.arrays.low, self.arrays.high
  local function box(parent, name, shift)
    local ends = {}
    for axis = 1, 3 do
      ends[axis], ends[axis + 3] = shift[axis] + low[axis], shift[axis] + high[axis]
    end
    self:put(parent, name, "f64", { numbers = ends, extent = 6, metadata = "interpretation=box" })
  end
  box(TOP, ".childBnds", self.arrays.anchor)
  box(geom, ".selfBnds", { 0, 0, 0 })
  self:put(
    geom,
    "P",
    "f32",
    { values = points, extent = 3, metadata = "geoScope=vtx;interpretation=point" }
  )
end

---The names in the file of the attributes that are a whole number for each strand.
---@param hair any
---@return table<string, string|false>
function Writer:choose_labels(hair)
  local node = self.take.node
  local flag = groups.flag_of(hair, node)
  local function distinct(name)
    return #util.sorted_keys(groups.tally(hair, name, node))
  end
  local labels = { clump = "groom_clumpid" }
  labels.group = distinct("group") <= groups.MOST and "groom_group_id" or "group"
  labels.guide = not flag and distinct("guide") > 1 and "nearest_guide"
  if flag then labels[flag] = "groom_guide" end
  return labels
end

---@param geom integer
---@param extra integer the compound of arbitrary parameters
---@param name string
---@param attribute { per: string, meaning: string, components: integer }
function Writer:attribute(geom, extra, name, attribute)
  local size, per_point, real =
    attribute.components, attribute.per == "point", attribute.meaning ~= "index"
  local wanted, label = { name = name, per_point = per_point }, self.labels[name]
  if label ~= nil and size == 1 then
    wanted = { name = name, labels = "whole" }
    if label then self:parameter(extra, label, wanted, { meaning = "index" }) end
    if name == "is_guide" then self:parameter(extra, name, wanted, { meaning = "index" }) end
  elseif name == "velocity" and size == 3 and real and per_point then
    self:put(
      geom,
      ".velocities",
      "f32",
      { values = self.arrays:get(wanted), extent = 3, metadata = "interpretation=vector" }
    )
  elseif name == "root_uv" and size == 2 and real and not per_point then
    local standard = { name = name, per_point = self.take.options.uvs == "point" }
    self:parameter(geom, "uv", standard, { components = 2 }, "vector")
    self:parameter(extra, "groom_root_uv", wanted, { components = 2 }, "vector")
  elseif name == "color" and size == 3 and real then
    wanted.per_point = true
    self:parameter(extra, "groom_color", wanted, { components = 3 }, "rgb")
    self:parameter(extra, "Cd", wanted, { components = 3 }, "rgb")
  elseif not RESERVED[name] then
    local interpretation = attribute.meaning == "point" and "point"
      or (attribute.meaning == "vector" or size == 2) and "vector"
    self:parameter(extra, name, wanted, attribute, interpretation or nil)
  end
end

---@param hair any
function Writer:hair(hair)
  local options, arrays = self.take.options, self.arrays
  local parent, xform = self:transform("Groom")
  local _, geom = self:object(parent, "hair", "Curve_v2")
  local user = self:child(xform, ".userProperties")
  self:put(user, "groom_version_major", "i16", { text = "\1\0", once = true })
  self:put(user, "groom_version_minor", "i16", { text = "\5\0", once = true })
  self:put(user, "groom_tool", "string", { text = "Tousle\0", once = true })
  self:points(geom)
  self:put(geom, "nVertices", "i32", { values = arrays:get { part = "counts" } })
  self:put(
    geom,
    "curveBasisAndType",
    "u8",
    { text = options.cubic and B_SPLINES or POLYLINES, extent = 4 }
  )
  if options.cubic then
    self:put(geom, ".knots", "f32", { values = arrays:get { part = "knots" } })
  end
  local scale = options.width_unit and options.unit / options.width_unit
  self:parameter(geom, "width", { part = "widths", per_point = true, scale = scale }, {})
  local extra = self:child(geom, ".arbGeomParams")
  -- This overrides `width` for Tousle and for Unreal, and is in the unit of the points.
  if scale then self:parameter(extra, "groom_width", { part = "widths", per_point = true }, {}) end
  self:parameter(extra, "groom_id", { part = "ids" }, { meaning = "index" })
  self.labels = self.labels or self:choose_labels(hair)
  local attributes = core.hair_info(hair).attributes
  for _, name in ipairs(util.sorted_keys(attributes)) do
    self:attribute(geom, extra, name, attributes[name])
  end
end

---@param mesh any
function Writer:mesh(mesh)
  local object, geom = self:object(self:transform("Body"), "mesh", "PolyMesh_v1")
  self:points(geom)
  task.await(core.abc_put_faces(self.tree, mesh, { parent = object, index = geom }), self.take.file)
end

---@param file tousle.File
---@param take tousle.Take
return function(file, take)
  formats.output(file, function(output)
    local in_a_frame = #(take.options.shutter or { 0 })
    local timing = take.moving
      and { fps = take.fps, times = { util.unpack(take.times, 1, in_a_frame) } }
    local tree = task.now(core.abc_begin(output, timing or {}), file)
    local writer = setmetatable(
      { tree = tree, take = take, arrays = new_arrays(take, take.options.one_anchor) },
      Writer
    )
    take:each(function(data)
      writer.arrays:turn_to(data)
      writer[take.node.type](writer, data)
      task.now(core.abc_close_sample(tree), file)
    end)
    task.await(core.abc_end(tree), file)
  end)
end
