# Carries the hair on a character's head. Make the hair's scene a child of the character's, with no
# offset, and give it this script.
extends Node

const JOINT = {{joint}}

var skeleton
var bone
var offset


func find_skeleton(node):
	if node.has_method("find_bone") and node.call("find_bone", JOINT) >= 0:
		return node
	for child in node.get_children():
		var found = null if child.get_script() == get_script() else find_skeleton(child)
		if found:
			return found
	return null


func _ready():
	skeleton = find_skeleton(get_parent())
	if not skeleton:
		push_error("The hair's parent has no skeleton with a bone named " + JOINT)
		set_process(false)
		return
	bone = skeleton.find_bone(JOINT)
	var rest = skeleton.get_bone_rest(bone)
	var above = skeleton.get_bone_parent(bone)
	while above >= 0:
		rest = skeleton.get_bone_rest(above) * rest
		above = skeleton.get_bone_parent(above)
	offset = (skeleton.global_transform * rest).affine_inverse() * get("global_transform")
	set("process_priority", 1) # after the character's animation


func _process(_delta):
	set("global_transform", skeleton.global_transform * skeleton.get_bone_global_pose(bone) * offset)
