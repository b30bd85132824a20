# Inspects the files of game_files.lua once Godot has imported their folder, and runs its driver.
extends SceneTree

var failures = 0


func expect(holds, what):
	if not holds:
		failures += 1
		print("FAILED: ", what)


func find(node, type):
	if node.is_class(type):
		return node
	for child in node.get_children():
		var found = find(child, type)
		if found:
			return found


# One level of the hair stands in for a character, since it has the skeleton.
func check_wearing():
	var character = load("res://godot/hair_lod2.glb").instance()
	var hair = load("res://tier1/hair.glb").instance()
	var skeleton = find(character, "Skeleton")
	hair.set_script(load("res://godot/hair_wear.gd"))
	character.add_child(hair)
	root.add_child(character)
	var head = skeleton.find_bone("head")
	var before = skeleton.get_bone_global_pose(head)
	skeleton.set_bone_pose(skeleton.find_bone("neck"), Transform(Basis(Vector3.RIGHT, 0.5), Vector3.UP))
	hair._process(0)
	var wanted = skeleton.get_bone_global_pose(head).xform(before.xform_inv(Vector3.ONE))
	expect(wanted.distance_to(Vector3.ONE) > 0.5, "the head moves")
	expect(hair.to_global(Vector3.ONE).distance_to(wanted) < 1e-4, "the hair goes with it")


func _idle(_delta):
	var file = File.new()
	file.open("res://expected.json", File.READ)
	var expected = parse_json(file.get_as_text())
	for wanted in expected.files:
		var scene = load(ProjectSettings.localize_path(wanted.path)).instance()
		var mesh = find(scene, "MeshInstance").mesh
		var skeleton = find(scene, "Skeleton")
		expect(mesh.surface_get_array_index_len(0) == 3 * wanted.triangles, wanted.path + " triangles")
		expect((skeleton.get_bone_count() if skeleton else 0) == wanted.joints, wanted.path + " joints")
		expect(mesh.surface_get_format(0) & Mesh.ARRAY_FORMAT_TEX_UV2, wanted.path + " sway")
		expect(mesh.surface_get_material(0).albedo_texture.get_width() >= 256, wanted.path + " texture")
		expect(not wanted.has("clips") or find(scene, "AnimationPlayer").has_animation("hair"), "clip")
		scene.free()
	check_wearing()
	var sway = load("res://godot/hair_sway.gd").new()
	for _frame in range(15):
		sway.step(expected.sway.seconds / 15, expected.sway.state)
	var push = expected.sway.push
	expect(sway.push.distance_to(Vector3(push[0], push[1], push[2])) < 1e-5, "push")
	expect(abs(sway.turn - push[3]) + abs(sway.noise - expected.sway.wave[3]) < 1e-5, "turn and noise")
	print("Godot: %d files, %d failures" % [expected.files.size(), failures])
	quit(1 if failures else 0)
