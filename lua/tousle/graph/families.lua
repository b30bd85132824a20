---@meta
-- What each family of operators notes on its nodes, for the type checker. A walk of the graph meets
-- nodes of every family, so a node may have the fields of any of them, and no others.

---A node whose data is given, and not computed from its inputs.
---@class tousle.SourceNode
---@field data? any
---@field digest? string stands for the data in keys

---@class tousle.FileNode: tousle.SourceNode
---@field file? tousle.File
---@field read? function the format's reader

---A node that plays stored samples.
---@class tousle.RecordedNode
---@field recording tousle.Recording|{ times: number[], fps?: number }
---@field held table the samples that were read last
---@field archive? any the open .tousle file that the core's player reads
---@field groom? tousle.Node that file's hair before it moves

---@class tousle.PlaybackNode
---@field playback tousle.Playback
---@field cache_file? table holds the motion, if the mesh's own file does not
---@field recent table the poses that were made last

---@class tousle.GroomNode
---@field points? integer in each strand of grown hair
---@field color? number[] of a mesh in pictures, from `tint`

---@class tousle.SimulationNode
---@field run tousle.Run
---@field colliders? fun(seconds: number): tousle.Met[] those that the hair has met, where they are not its input's
---@field wetness? any of its guides, if they are ever wet: a number, a field, keys, or hair with that attribute
---@field timing? table of a saved state: the start, the step and the step's index
---@field source? any the run that a state is taken from, or the node that a hierarchy is taken from

---A node of one rig in one shot.
---@class tousle.ShotNode
---@field cell tousle.Cell
---@field handover tousle.Handover the state that an earlier shot passes on
---@field baked? boolean its guides stand for a simulation

---A node that fits cards or bones to simulated motion.
---@class tousle.FittedNode
---@field shoots tousle.Shoot[]
---@field probes any the places at which the body's motion is measured
---@field channels tousle.Channels
---@field steps table
---@field settled? table

---@class tousle.Node: tousle.FileNode, tousle.RecordedNode, tousle.PlaybackNode, tousle.GroomNode
---@class tousle.Node: tousle.SimulationNode, tousle.ShotNode, tousle.FittedNode
---@field remembered? integer the number of entries in `memo`
