extends SceneTree
## Writes to `results.json` what the first vertex of each surface of a model multiplies its material by.


func _initialize() -> void:
	var model: Node = load(OS.get_cmdline_user_args()[0]).instantiate()
	var results := {}
	for part: MeshInstance3D in model.find_children("*", "MeshInstance3D"):
		for surface: int in part.mesh.get_surface_count():
			var material: StandardMaterial3D = part.get_active_material(surface)
			var tint := Color.WHITE
			if material.vertex_color_use_as_albedo:
				tint = part.mesh.surface_get_arrays(surface)[Mesh.ARRAY_COLOR][0]
			results[material.resource_name] = [tint.r, tint.g, tint.b, tint.a]
	FileAccess.open("res://results.json", FileAccess.WRITE).store_string(JSON.stringify(results))
	model.free()
	quit()
