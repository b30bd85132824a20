-- Lays out an Alembic file: one transform over one Curves or PolyMesh object. docs/alembic.md says
-- what each attribute becomes.

local core = require "tousle.native"
local formats = require "tousle.io.formats"
local groups = require "tousle.io.groups"
local new_arrays = require "tousle.io.writers.arrays"
local new_tree = require "tousle.io.writers.ogawa"
local util = require "tousle.util"

local COMPOUNDS = { Xform_v3 = ".xform", FaceSet_v1 = ".faceset" }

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

---The metadata of a geometry parameter.
---@param scope string
---@param shape { components?: integer, meaning?: string }
---@param interpretation? string
---@return string
local function describe(scope, shape, interpretation)
  return ("arrayExtent=1;geoScope=%s;%sisGeomParam=true;podExtent=%d;podName=%s%s"):format(
    scope,
    interpretation and "interpretation=" .. interpretation .. ";" or "",
    shape.components or 1,
    shape.meaning == "index" and "int32_t" or "float32_t",
    shape.meaning == "length" and ";tousleMeaning=length" or ""
  )
end

---@class tousle.AbcWriter
---@field tree tousle.AbcTree
---@field take tousle.Take
---@field arrays tousle.Arrays
---@field labels? table<string, string> the names in the file of attributes that label strands
local Writer = {}
Writer.__index = Writer

---An object of a schema, and the compound that holds its data.
---@param parent tousle.AbcEntry
---@param name string
---@param schema string
---@return tousle.AbcEntry object
---@return tousle.AbcEntry compound
function Writer:object(parent, name, schema)
  local is_transform = schema == "Xform_v3"
  local compound = COMPOUNDS[schema] or ".geom"
  local kind = "schema=AbcGeom_"
    .. schema
    .. (is_transform and "" or ";schemaBaseType=AbcGeom_GeomBase_v1")
  local object = self.tree:child(
    parent,
    name,
    ("%s;schemaObjTitle=AbcGeom_%s:%s"):format(kind, schema, compound),
    true
  )
  return object, self.tree:child(object, compound, kind)
end

---Adds a sample to a geometry parameter.
---@param parent tousle.AbcEntry
---@param name string
---@param wanted table which array, as `Arrays:get` takes it
---@param shape { components?: integer, meaning?: string }
---@param interpretation? string
function Writer:parameter(parent, name, wanted, shape, interpretation)
  wanted.values = wanted.values or self.arrays:get(wanted)
  self.tree:put(parent, name, shape.meaning == "index" and "i32" or "f32", {
    values = wanted.values,
    extent = shape.components,
    metadata = describe(wanted.per_point and "vtx" or "uni", shape, interpretation),
  })
end

---@param name string
---@return tousle.AbcEntry object
---@return tousle.AbcEntry compound
function Writer:transform(name)
  local object, xform = self:object(self.tree.top, name, "Xform_v3")
  local x, y, z = util.unpack(self.arrays.anchor)
  self.tree:put(xform, ".inherits", "bool", { text = "\1" })
  self.tree:put(xform, ".ops", "u8", { text = "\48", once = true }) -- one matrix
  self.tree:put(
    xform,
    ".vals",
    "f64",
    { text = core.pack("f64", { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1 }), extent = 16 }
  )
  if self.arrays.anchored then
    self.tree:put(xform, "isNotConstantIdentity", "bool", { text = "\1", once = true })
  end
  return object, xform
end

---@param geom tousle.AbcEntry
function Writer:points(geom)
  local points, low, high = self.arrays.points, self.arrays.low, self.arrays.high
  local function box(parent, name, shift)
    local ends = {}
    for axis = 1, 3 do
      ends[axis], ends[axis + 3] = shift[axis] + low[axis], shift[axis] + high[axis]
    end
    self.tree:put(
      parent,
      name,
      "f64",
      { text = core.pack("f64", ends), extent = 6, metadata = "interpretation=box" }
    )
  end
  box(self.tree.top, ".childBnds", self.arrays.anchor)
  box(geom, ".selfBnds", { 0, 0, 0 })
  self.tree:put(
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

---@param geom tousle.AbcEntry
---@param extra tousle.AbcEntry the compound of arbitrary parameters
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
    self.tree:put(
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
  local user = self.tree:child(xform, ".userProperties")
  self.tree:put(user, "groom_version_major", "i16", { text = "\1\0", once = true })
  self.tree:put(user, "groom_version_minor", "i16", { text = "\5\0", once = true })
  self.tree:put(user, "groom_tool", "string", { text = "Tousle\0", once = true })
  self:points(geom)
  self.tree:put(geom, "nVertices", "i32", { values = arrays:get { part = "counts" } })
  self.tree:put(
    geom,
    "curveBasisAndType",
    "u8",
    { text = options.cubic and B_SPLINES or POLYLINES, extent = 4 }
  )
  if options.cubic then
    self.tree:put(geom, ".knots", "f32", { values = arrays:get { part = "knots" } })
  end
  local scale = options.width_unit and options.unit / options.width_unit
  self:parameter(geom, "width", { part = "widths", per_point = true, scale = scale }, {})
  local extra = self.tree:child(geom, ".arbGeomParams")
  -- This overrides `width` for Tousle and for Unreal, and is in the unit of the points.
  if scale then self:parameter(extra, "groom_width", { part = "widths", per_point = true }, {}) end
  self:parameter(extra, "groom_id", { part = "ids" }, { meaning = "index" })
  self.labels = self.labels or self:choose_labels(hair)
  local attributes = core.hair_info(hair).attributes
  for _, name in ipairs(util.sorted_keys(attributes)) do
    self:attribute(geom, extra, name, attributes[name])
  end
end

---Face sets may not overlap, so they hold whichever kind of name divides the mesh most finely.
---@param object tousle.AbcEntry
---@param mesh any
function Writer:face_sets(object, mesh)
  local kinds = core.mesh_labels(mesh)
  local labels, sets = kinds[#kinds], {}
  for kind = #kinds - 1, 1, -1 do
    if #kinds[kind].names > #labels.names then labels = kinds[kind] end
  end
  for face, label in ipairs(labels.of_face) do
    sets[label] = sets[label] or {}
    table.insert(sets[label], face - 1)
  end
  for label, given in ipairs(labels.names) do
    local name = given:gsub("^/+", ""):gsub("/", "_")
    if sets[label] and name ~= "" and name ~= ".geom" then
      local _, set = self:object(object, name, "FaceSet_v1")
      self.tree:put(
        set,
        ".selfBnds",
        "f64",
        { text = ("\0"):rep(48), extent = 6, metadata = "interpretation=box", once = true }
      )
      self.tree:put(
        set,
        ".faces",
        "i32",
        { text = core.pack("i32", sets[label]), is_array = true, once = true }
      )
    end
  end
end

---@param mesh any
function Writer:mesh(mesh)
  local tree, arrays = self.tree, self.arrays
  local object, geom = self:object(self:transform("Body"), "mesh", "PolyMesh_v1")
  self:points(geom)
  tree:put(geom, ".faceIndices", "i32", { values = arrays:get { part = "clockwise" } })
  tree:put(geom, ".faceCounts", "i32", { values = arrays:get { part = "counts" } })
  local uvs = arrays:get { part = "uv_values" }
  if uvs then
    local metadata = describe("fvr", { components = 2 }, "vector")
    local uv = tree:child(geom, "uv", metadata)
    tree:put(uv, ".vals", "f32", { values = uvs, extent = 2, metadata = metadata })
    tree:put(uv, ".indices", "u32", { values = arrays:get { part = "uv_indices" } })
  end
  if tree.closed == 0 then self:face_sets(object, mesh) end
end

---@param file tousle.File
---@param take tousle.Take
return function(file, take)
  formats.output(file, function(output)
    local tree, arrays = new_tree(output, take), new_arrays(take, take.options.one_anchor)
    local writer = setmetatable({ tree = tree, take = take, arrays = arrays }, Writer)
    take:each(function(data)
      arrays:turn_to(data)
      writer[take.node.type](writer, data)
      tree:close_sample()
    end)
    tree:finish()
  end)
end
